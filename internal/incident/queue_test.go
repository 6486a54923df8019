package incident

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func numbers(notices []Notice) (all []int64) {
	for _, n := range notices {
		all = append(all, n.Number)
	}
	return all
}

func add(l *Ledger, n int) {
	for range n {
		l.Add(Incident{ID: fmt.Sprint(l.Last)}, start)
	}
}

func TestAReceiverThatIsDownKeepsItsOwnBoundedQueue(t *testing.T) {
	l, down := NewLedger(), errors.New("connection refused")
	l.Subscribe([]string{"up", "down"})
	add(l, 3)
	l.Record("up", l.Waiting("up"), Attempt{Done: 3}, start)
	l.Record("down", l.Waiting("down"), Attempt{Err: down}, start)
	l.Record("down", l.Waiting("down"), Attempt{Err: down, RetryAfter: 1000 * time.Hour}, start.Add(time.Minute))
	require.Empty(t, l.Waiting("up"))
	require.Equal(t, []int64{1, 2, 3}, numbers(l.Waiting("down")))
	require.Equal(t, Progress{Error: down.Error(), FailingSince: start, NotBefore: start.Add(time.Minute + maxRetryAfter)}, l.Receivers["down"])

	add(l, maxNotices-1)
	require.Len(t, l.Notices, maxNotices)
	require.Equal(t, []int{2, 0}, []int{l.Receivers["down"].Dropped, l.Receivers["up"].Dropped})
	l.Record("down", l.Waiting("down"), Attempt{Done: 1}, start)
	require.Equal(t, Progress{Through: 3}, l.Receivers["down"])
}

func TestANewReceiverHearsOfWhatIsOpenAndTheOthersDoNot(t *testing.T) {
	l := NewLedger()
	l.Subscribe([]string{"old", "gone"})
	add(l, 2)
	l.Record("old", l.Waiting("old"), Attempt{Done: 2}, start)
	l.Subscribe([]string{"old", "new"})
	require.Empty(t, l.Waiting("old"))
	require.Len(t, l.Waiting("new"), 2)
	l.Record("new", l.Waiting("new"), Attempt{Done: 2}, start)
	l.Record("old", nil, Attempt{}, start)
	require.Empty(t, l.Notices)
}

func TestAReceiverAtAnotherAddressHearsOfWhatIsOpenOnce(t *testing.T) {
	l := NewLedger()
	l.Subscribe([]string{"r"})
	l.Locate("r", "first")
	add(l, 2)
	l.Record("r", l.Waiting("r"), Attempt{Done: 1}, start)
	for _, turn := range []struct {
		address string
		waiting int
	}{{"", 1}, {"first", 1}, {"second", 2}, {"second", 2}} {
		l.Locate("r", turn.address)
		require.Len(t, l.Waiting("r"), turn.waiting, turn.address)
	}
}

func TestPace(t *testing.T) {
	one, two, down := []Notice{{Number: 1}}, []Notice{{Number: 1}, {Number: 2}}, Attempt{Err: errors.New("down")}
	require.False(t, Pace{}.Next(nil, Progress{}).After(start), "a new leader calls at once")
	working := Pace{}.After(one, Attempt{Done: 1}, start)
	require.Equal(t, start.Add(refresh), working.Next(nil, Progress{}))
	require.Equal(t, start, working.Next(two[1:], Progress{}))

	var failing Pace
	for _, seconds := range []int{1, 2, 4, 8, 16, 30, 30} {
		failing = failing.After(one, down, start)
		require.Equal(t, start.Add(time.Duration(seconds)*time.Second), failing.Next(one, Progress{}))
	}
	require.Equal(t, start.Add(firstPause), failing.Next(two, Progress{}))
	require.Equal(t, start.Add(time.Hour), failing.Next(two, Progress{NotBefore: start.Add(time.Hour)}))
}

func TestAFullLedgerFitsInAConfigMap(t *testing.T) {
	random, l := rand.New(rand.NewPCG(1, 2)), NewLedger() //nolint:gosec // It is to be the same each time.
	noise := func(n int) string {
		letters := make([]rune, n)
		for i := range letters {
			letters[i] = 'a' + random.Int32N(26)
		}
		return string(letters)
	}
	l.Subscribe([]string{"down"})
	for range maxOpen {
		l.Add(Incident{ID: noise(12), Object: noise(60), Details: Details{Message: noise(600), Fix: noise(500)}, Affects: []v1.AffectedWorkload{{Object: noise(60)}}}, start)
	}
	encoded, err := l.Encode()
	require.NoError(t, err)
	require.Less(t, len(encoded), maxEncoded)
	read, err := DecodeLedger(encoded, "")
	require.NoError(t, err)
	require.Len(t, read.Open, maxOpen)
	require.Equal(t, l.Notices[7].ID(), read.Notices[7].ID())
	require.Len(t, l.Notices[7].Incident.Message, 600, "only what is stored is cut")

	for _, damaged := range [][2]string{{"plain", ""}, {string(encoded[:100]), ""}, {"", "["}, {"", "null"}} {
		_, err := DecodeLedger([]byte(damaged[0]), damaged[1])
		require.Error(t, err)
	}
}
