// Package fused has the faults that the check of the arm64 build looks for, to
// show that it finds them.
package fused

import "math"

func Fused(a, b, c float64) float64 { return c - a*b }

func Unportable(x float64) float64 { return math.Pow(x, x) }
