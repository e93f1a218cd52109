package live

import (
	"maps"
	"time"
)

// Seen is what each agent last saw of the tasks that it has held or blocked. What an agent is told
// it has lost, and what has changed, is this record compared with the board.
type Seen struct {
	Agents map[string]map[string]Sight `json:"agents,omitempty"` // by name and task
}

// Sight is what one agent last saw of one task.
type Sight struct {
	// Holding means that the agent takes itself for the holder, since Since.
	Holding bool      `json:"holding,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	// EndedBy is who ended that hold, if anyone is known to have.
	EndedBy string `json:"ended_by,omitempty"`
	// Lost is the since of the agent's last hold that is over for good, whatever git brings back.
	Lost *time.Time `json:"lost,omitempty"`
	// Asking means that the agent has blocked the task, and waits for an answer.
	Asking bool `json:"asking,omitempty"`
	// Marks stand for the fields and notes that it has seen.
	Marks []string `json:"marks,omitempty"`
	// StoppedBy stands for the news that a write of its was last refused for.
	StoppedBy string `json:"stopped_by,omitempty"`
	// HandedBack is the since of the state with which it gave the task back.
	HandedBack time.Time `json:"handed_back,omitzero"`
	// Wrote has hashes of the criteria that it has added to the task itself.
	Wrote []string `json:"wrote,omitempty"`
	// Waived is kept under the name [Human]. It has hashes of the criteria that a person or a planner has removed.
	Waived  []string  `json:"waived,omitempty"`
	Project string    `json:"project,omitempty"`
	At      time.Time `json:"at"`
}

// Lose makes the hold that began at since, and every earlier one, over for good.
func (s *Sight) Lose(since time.Time) {
	if s.Lost == nil || since.After(*s.Lost) {
		s.Lost = &since
	}
}

// keepLost is how long a lost hold is remembered. One that comes back later still lapses by its lease.
const keepLost = 90 * 24 * time.Hour

// KeepHandedBack is how long an agent is offered other work before what it has handed back.
const KeepHandedBack = 12 * time.Hour

// Change changes one sight.
func (s *Seen) Change(agent, task string, now time.Time, change func(*Sight)) {
	if s.Agents == nil {
		s.Agents = map[string]map[string]Sight{}
	}
	if s.Agents[agent] == nil {
		s.Agents[agent] = map[string]Sight{}
	}
	sight := s.Agents[agent][task]
	change(&sight)
	sight.At = now
	s.Agents[agent][task] = sight
}

// Tidy forgets the sights that are no longer needed.
func (s *Seen) Tidy(now time.Time) {
	for name, sights := range s.Agents {
		maps.DeleteFunc(sights, func(_ string, s Sight) bool {
			return !s.Holding && (s.Lost == nil && !s.Asking && s.Waived == nil || now.Sub(s.At) > keepLost) && now.Sub(s.HandedBack) > KeepHandedBack
		})
		if len(sights) == 0 {
			delete(s.Agents, name)
		}
	}
}

// Lost returns the Lost of each sight that has one, by task and agent.
func (s *Seen) Lost() map[string]map[string]time.Time {
	lost := map[string]map[string]time.Time{}
	for agent, sights := range s.Agents {
		for task, sight := range sights {
			if sight.Lost == nil {
				continue
			}
			if lost[task] == nil {
				lost[task] = map[string]time.Time{}
			}
			lost[task][agent] = *sight.Lost
		}
	}
	return lost
}
