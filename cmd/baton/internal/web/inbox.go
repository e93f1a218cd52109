package web

import (
	"time"

	"baton/gitstore/board"
)

// inbox is what waits for a person. Each list has its first cards.
type inbox struct {
	Questions cardList `json:"questions"`
	Stalled   cardList `json:"stalled"`
	InReview  cardList `json:"review"`
}

func firstCards(items []board.Item) cardList {
	return cardList{newCards(items[:min(len(items), maxLimit)]), len(items)}
}

func (s *Server) inbox(r *request) (inbox, error) {
	if err := r.read(); err != nil {
		return inbox{}, err
	}
	st, err := s.board.Status(r.Context(), r.call)
	if err != nil {
		return inbox{}, err
	}
	in := inbox{firstCards(st.Questions), firstCards(st.Stalled), firstCards(st.InReview)}
	for i := range in.Questions.Cards {
		in.Questions.Cards[i] = cardWith(st.Questions[i], st.Questions[i].Reason) // whole, since it is to be answered
	}
	for i, c := range in.Stalled.Cards {
		in.Stalled.Cards[i] = c.With(struct {
			Heard time.Time `json:"heard,omitzero"`
		}{st.HeardFrom(c.ID)})
	}
	return in, nil
}
