package search

import (
	"cmp"
	"slices"

	"baton/schema"
	"baton/schema/phrase"
)

// similarFrom is the least Dice's coefficient of two similar titles' keywords.
const similarFrom = 0.7

// Title compares titles with one title.
type Title struct {
	Words []string
	// Needed is the fewest of Words that a similar title has.
	Needed int
}

// TitleWords are the words by which titles are compared.
func TitleWords(title string) []string { return keywords(phrase.Clip(title, 500)) }

// Like returns the Title that compares others with title.
func Like(title string) Title {
	words := TitleWords(title)
	return Title{words, len(words) - int(float64(len(words))*(1-similarFrom/(2-similarFrom)))}
}

// Likeness is 0 unless the two titles share most of their words, and at most 1.
func (t Title) Likeness(other string) float64 {
	if score := dice(t.Words, TitleWords(other)); score >= similarFrom {
		return score
	}
	return 0
}

// SimilarMemories picks up to three others that share half of their words with m. That is
// less than titles must share, since a memory that overturns another says something else.
func SimilarMemories(m *schema.Memory, others []*schema.Memory) []*schema.Memory {
	words, score := TitleWords(m.Content), map[*schema.Memory]float64{}
	others = slices.DeleteFunc(others, func(other *schema.Memory) bool {
		score[other] = dice(words, TitleWords(other.Content))
		return other.ID == m.ID || score[other] < 0.5
	})
	slices.SortStableFunc(others, func(a, b *schema.Memory) int { return cmp.Compare(score[b], score[a]) })
	return others[:min(len(others), 3)]
}

// dice is Dice's coefficient of two sorted lists of words.
func dice(ours, theirs []string) float64 {
	shared := 0
	for _, word := range ours {
		if _, ok := slices.BinarySearch(theirs, word); ok {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(ours)+len(theirs)))
}
