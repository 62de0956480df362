package policies

import (
	"math"
	"slices"

	"github.com/wattsweep/wattsweep/engine"
)

// The operators of chromosome Y.
const (
	gaPlus = iota
	gaMinus
	gaTimes
	gaOperators
)

// A gaIndividual is a formula and its error. Its genome is chromosome X, as places
// in the breeder's genes, and then chromosome Y, which is one shorter.
type gaIndividual struct {
	genome []int32
	error  float64
}

// A gaBreeder runs the paper's Algorithm 1, in buffers that every training reuses.
// It follows the prose where the listing, which lacks an else, would discard every
// crossover and overwrite the fittest individual.
type gaBreeder struct {
	*ga
	rand              *engine.Rand
	genes             []gaGene  // all that this training has drawn
	samples           []float64 // each gene's value in each training pair
	parents, children []gaIndividual
	pool              []*gaIndividual
}

// evolve returns the fittest genome that comes from a fresh population. It is
// good until the next call.
func (b *gaBreeder) evolve(g *ga, r *engine.Rand) []int32 {
	if b.ga == nil {
		b.ga, b.rand, b.pool = g, r, make([]*gaIndividual, g.Pool)
		b.parents, b.children = b.newPopulation(), b.newPopulation()
	}
	b.genes, b.samples = b.genes[:0], b.samples[:0]
	for i := range b.parents {
		genome := b.parents[i].genome
		for j := range b.Genes {
			genome[j] = b.newGene()
		}
		for j := b.Genes; j < len(genome); j++ {
			genome[j] = int32(r.IntN(gaOperators))
		}
		b.parents[i].error = b.errorOf(genome)
	}
	for range b.Generations {
		b.holdTournaments()
		best := b.fittest()
		copy(b.children[0].genome, best.genome)
		b.children[0].error = best.error
		for i := 1; i < len(b.children); i++ {
			b.breed(&b.children[i])
		}
		b.parents, b.children = b.children, b.parents
	}
	return b.fittest().genome
}

func (b *gaBreeder) newPopulation() []gaIndividual {
	length := 2*b.Genes - 1
	population, genomes := make([]gaIndividual, b.Population), make([]int32, b.Population*length)
	for i := range population {
		population[i].genome = genomes[i*length:][:length]
	}
	return population
}

func (b *gaBreeder) newGene() int32 {
	known := len(b.samples)
	b.samples = append(b.samples, make([]float64, b.history.pairs)...)
	b.genes = append(b.genes, b.history.draw(b.rand, b.samples[known:]))
	return int32(len(b.genes) - 1)
}

func (b *gaBreeder) fittest() *gaIndividual {
	best := &b.parents[0]
	for i := range b.parents {
		if b.parents[i].error < best.error {
			best = &b.parents[i]
		}
	}
	return best
}

func (b *gaBreeder) holdTournaments() {
	for i := range b.pool {
		winner, rival := b.rand.IntN(len(b.parents)), b.rand.IntN(len(b.parents))
		if b.parents[rival].error < b.parents[winner].error {
			winner = rival
		}
		b.pool[i] = &b.parents[winner]
	}
}

// breed makes a child from the pool. Since both parents are drawn alike, taking
// the head of the first is the same as choosing one of their two children.
func (b *gaBreeder) breed(child *gaIndividual) {
	r, genome := b.rand, child.genome
	parent := b.pool[r.IntN(len(b.pool))]
	copy(genome, parent.genome)
	if r.Float64() < b.Crossover && b.Genes > 1 {
		cut := 1 + r.IntN(len(genome)-1)
		copy(genome[cut:], b.pool[r.IntN(len(b.pool))].genome[cut:])
	}
	if r.Float64() < b.MutateX {
		genome[r.IntN(b.Genes)] = b.newGene()
	}
	if r.Float64() < b.MutateY && b.Genes > 1 {
		operator := &genome[b.Genes+r.IntN(b.Genes-1)]
		*operator = (*operator + 1 + int32(r.IntN(gaOperators-1))) % gaOperators
	}
	if child.error = parent.error; !slices.Equal(genome, parent.genome) {
		child.error = b.errorOf(genome)
	}
}

// errorOf returns the paper's fitness: how far a formula is from the next tick's
// Z, summed over the training pairs. A formula that overflows is the worst.
func (b *gaBreeder) errorOf(genome []int32) float64 {
	operators, samples, pairs := genome[b.Genes:], b.samples, b.history.pairs
	var sum float64
	for pair, ideal := range b.history.ideals {
		sum += math.Abs(gaEvaluate(operators, func(i int) float64 { return samples[int(genome[i])*pairs+pair] }) - ideal)
	}
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	return sum
}

// gaEvaluate returns a formula's value, where × binds before + and −.
func gaEvaluate(operators []int32, gene func(i int) float64) float64 {
	sum, term := 0.0, gene(0)
	for i, operator := range operators {
		switch value := gene(i + 1); operator {
		case gaTimes:
			term = float64(term * value)
		case gaPlus:
			sum, term = sum+term, value
		default:
			sum, term = sum+term, -value
		}
	}
	return sum + term
}
