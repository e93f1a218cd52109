package live

import "slices"

// Passes has a key for each of the latest versions of the code on which the checks have passed, oldest first.
type Passes struct {
	Keys []string `json:"keys,omitempty"`
}

// Record notes how the checks ended. A failure takes back an earlier pass.
func (p *Passes) Record(key string, passed bool) {
	const most = 500
	p.Keys = slices.DeleteFunc(p.Keys, func(k string) bool { return k == key })
	if passed {
		p.Keys = append(p.Keys[max(0, len(p.Keys)-most+1):], key)
	}
}
