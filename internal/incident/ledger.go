package incident

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// Ledger is what a new leader needs so that it loses no notice and repeats none. Later releases must go on reading its JSON.
type Ledger struct {
	// Open goes by ID.
	Open map[string]*Incident `json:"open"`
	// Notices are those that some receiver lacks, the oldest first. Last is the number of the newest that there has been.
	Notices []Notice `json:"notices,omitempty"`
	Last    int64    `json:"last"`
	// Receivers change with each notice that is sent, so they are stored apart.
	Receivers map[string]Progress `json:"-"`

	// A new leader starts these waits again. To store them would take a write for each turn of a crash loop.
	firstSeen, quietSince map[string]time.Time
	stuckSince            map[[2]string]time.Time
	wellSince             map[victim]time.Time
	dirty                 bool
}

// NewLedger returns an empty one.
func NewLedger() *Ledger {
	return &Ledger{Open: map[string]*Incident{}, Receivers: map[string]Progress{}, quietSince: map[string]time.Time{}}
}

// Incidents returns copies of the open ones: the critical first, and then by the harm that they do.
func (l *Ledger) Incidents() []Incident {
	var all []Incident
	for _, id := range slices.Sorted(maps.Keys(l.Open)) {
		all = append(all, *l.Open[id])
	}
	slices.SortStableFunc(all, func(a, b Incident) int { return cmp.Or(cmp.Compare(a.Severity, b.Severity), b.Pods()-a.Pods()) })
	return all
}

// Unsaved reports whether there is more to store than new words, which can wait for the next write.
func (l *Ledger) Unsaved() bool { return l.dirty }

// Saved notes that it has been stored.
func (l *Ledger) Saved() { l.dirty = false }

// maxEncoded fits in a ConfigMap.
const maxEncoded = 900 << 10

// Encode returns gzipped JSON, without the receivers. If that would be too large, it has less of each incident's words.
func (l *Ledger) Encode() ([]byte, error) {
	encoded, err := encode(l)
	for keep := 256; err == nil && len(encoded) > maxEncoded && keep >= 4; keep /= 4 {
		brief := &Ledger{Open: map[string]*Incident{}, Notices: slices.Clone(l.Notices), Last: l.Last}
		for id, open := range l.Open {
			brief.Open[id] = new(open.brief(keep))
		}
		for i := range brief.Notices {
			brief.Notices[i].Incident = brief.Notices[i].Incident.brief(keep)
		}
		encoded, err = encode(brief)
	}
	return encoded, err
}

func (i *Incident) brief(keep int) Incident {
	less := *i
	less.Message, less.Fix, less.Evidence, less.Affects = text.Bound(i.Message, keep), text.Bound(i.Fix, keep), nil, i.Affects[:min(len(i.Affects), keep/4)]
	return less
}

func encode(l *Ledger) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	err := errors.Join(json.NewEncoder(zipped).Encode(l), zipped.Close())
	return out.Bytes(), err
}

// DecodeLedger takes what Encode has made, and the receivers as JSON. Either may be empty.
func DecodeLedger(encoded []byte, receivers string) (*Ledger, error) {
	l := NewLedger()
	if len(encoded) > 0 {
		unzipped, err := gzip.NewReader(bytes.NewReader(encoded))
		if err != nil {
			return nil, err
		}
		if err := json.NewDecoder(unzipped).Decode(l); err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal([]byte(cmp.Or(receivers, "{}")), &l.Receivers); err != nil {
		return nil, err
	}
	if l.Open == nil || l.Receivers == nil || slices.Contains(slices.Collect(maps.Values(l.Open)), nil) {
		return nil, errors.New("it has a null in place of an object")
	}
	// A receiver may have got a notice that could not be stored.
	for _, p := range l.Receivers {
		l.Last = max(l.Last, p.Through)
	}
	return l, nil
}
