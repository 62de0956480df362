package trace

type dateOrder int
