package compute

import (
	"iter"
	"math/bits"
)

// none stands for no host or job.
const none = -1

// A hostSet finds its lowest and highest member in two steps, because a second
// level of bits marks the words that are in use.
type hostSet struct {
	words, summary []uint64
	size           int
}

// add inserts a host that is not a member.
func (s *hostSet) add(host int) {
	word := host >> 6
	for word >= len(s.words) {
		if len(s.words)&63 == 0 {
			s.summary = append(s.summary, 0)
		}
		s.words = append(s.words, 0)
	}
	s.words[word] |= 1 << (host & 63)
	s.summary[word>>6] |= 1 << (word & 63)
	s.size++
}

// remove deletes a member.
func (s *hostSet) remove(host int) {
	word := host >> 6
	if s.words[word] &^= 1 << (host & 63); s.words[word] == 0 {
		s.summary[word>>6] &^= 1 << (word & 63)
	}
	s.size--
}

func (s *hostSet) first() int {
	for i, used := range s.summary {
		if used != 0 {
			word := i<<6 + bits.TrailingZeros64(used)
			return word<<6 + bits.TrailingZeros64(s.words[word])
		}
	}
	return none
}

func (s *hostSet) last() int {
	for i := len(s.summary) - 1; i >= 0; i-- {
		if used := s.summary[i]; used != 0 {
			word := i<<6 + bits.Len64(used) - 1
			return word<<6 + bits.Len64(s.words[word]) - 1
		}
	}
	return none
}

func (s *hostSet) all(yield func(int) bool) {
	for i, word := range s.words {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// A line keeps numbers in the order in which they joined, and any may leave it.
// Number n has links[n+1], and links[0] closes the ring.
type line struct {
	links []link
	size  int
}

type link struct{ previous, next int32 }

// emptied returns an empty line for so many numbers, in the memory of l.
func (l *line) emptied(numbers int) line { return line{links: zeroed(l.links, numbers+1)} }

// first returns the number that joined earliest, or none.
func (l *line) first() int { return int(l.links[0].next) - 1 }

func (l *line) has(n int) bool { return l.links[l.links[n+1].previous].next == int32(n+1) }

func (l *line) join(n int) {
	last := l.links[0].previous
	l.links[n+1] = link{previous: last}
	l.links[last].next, l.links[0].previous = int32(n+1), int32(n+1)
	l.size++
}

func (l *line) leave(n int) {
	own := l.links[n+1]
	l.links[own.previous].next, l.links[own.next].previous = own.next, own.previous
	l.links[n+1] = link{}
	l.size--
}

func (l *line) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := l.links[0].next; at != 0 && yield(int(at)-1); {
			at = l.links[at].next
		}
	}
}
