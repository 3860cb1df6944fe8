package analysis

// Finding is a fault in the program. Those of one kind at the same sites are one finding.
type Finding struct {
	Kind    string // "leak", "release", "race" or "hang"
	Process string
	Title   string
	Count   int
	Steps   []Step
}

// Step is one line of a finding's explanation.
type Step struct {
	Text string
	Site *Site
}

type findingKey struct {
	kind          string
	first, second *Site
}

// find counts a fault, and has explain describe it if it is the first of its key.
func (r *reading) find(key findingKey, explain func() (title string, steps []Step)) {
	f := r.findings[key]
	if f == nil {
		f = &Finding{Kind: key.kind, Process: r.process.Label}
		f.Title, f.Steps = explain()
		r.findings[key], r.Findings = f, append(r.Findings, f)
	}
	f.Count++
}
