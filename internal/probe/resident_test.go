package probe

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/resident"
)

// A stage is a runner and the operator's decisions, in the time of a synctest bubble.
type stage struct {
	*Resident
	stop func()

	lock          sync.Mutex
	checks        []v1.SyntheticCheck
	writes        map[string]int
	starts        map[string][]time.Time
	down, failing bool
	takes         time.Duration
}

func newStage(t *testing.T, count int) *stage {
	s := &stage{writes: map[string]int{}, starts: map[string][]time.Time{}}
	for i := range count {
		s.checks = append(s.checks, v1.SyntheticCheck{
			ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(i), UID: types.UID(strconv.Itoa(i)), Generation: 1},
			Spec:       v1.SyntheticCheckSpec{Runner: v1.RunnerResident, Interval: &metav1.Duration{Duration: 5 * time.Second}, FailureThreshold: 2, Probe: &v1.Probe{}},
		})
	}
	s.Resident = &Resident{Clock: clock.RealClock{}, Log: slog.New(slog.DiscardHandler), Probe: s.probe, Exchange: s.answer}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	s.stop = func() { cancel(); running.Wait() }
	t.Cleanup(s.stop)
	return s
}

func (s *stage) probe(_ context.Context, a resident.Assignment) (result check.Result) {
	s.lock.Lock()
	s.starts[a.Name] = append(s.starts[a.Name], time.Now())
	if s.failing {
		result.Errors = []string{"down at " + time.Now().String()}
	}
	result.Inconclusive = s.down && a.Name == "1"
	takes := s.takes
	s.lock.Unlock()
	time.Sleep(takes)
	return result
}

func (s *stage) answer(_ context.Context, message resident.Message) (resident.Orders, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.down {
		return resident.Orders{}, errors.New("down")
	}
	for _, report := range message.Reports {
		for i := range s.checks {
			if c := &s.checks[i]; c.Name == report.Name {
				resident.Record(c, resident.Sender{Key: resident.Key(c)}, report, time.Now())
				s.writes[c.Name]++
			}
		}
	}
	return resident.OrdersFor(s.checks, message.Revision, time.Now()), nil
}

// after lets time pass, and then looks or changes.
func (s *stage) after(d time.Duration, look func(first *v1.SyntheticCheck)) {
	time.Sleep(d)
	synctest.Wait()
	s.lock.Lock()
	defer s.lock.Unlock()
	look(&s.checks[0])
}

func TestASteadyCheckWritesOnceAMinuteAndNewsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, 2*resident.MaxReports+1)
		s.after(time.Second, func(*v1.SyntheticCheck) { require.Len(t, s.writes, len(s.checks)) })
		s.after(10*time.Minute, func(c *v1.SyntheticCheck) {
			require.InDelta(t, 10.5, s.writes["0"], 0.5)
			require.False(t, check.Stale(c, time.Now()))
			s.failing = true
		})
		s.after(10*time.Second, func(c *v1.SyntheticCheck) {
			require.Equal(t, metav1.ConditionFalse, check.Healthy(c).Status)
			clear(s.writes)
		})
		s.after(10*time.Minute, func(*v1.SyntheticCheck) { require.LessOrEqual(t, s.writes["0"], 10, "a steady failure") })
		s.stop()
		require.EqualValues(t, len(s.starts["0"]), s.checks[0].Status.RunCount, "what was kept back is sent at the end")
	})
}

func TestResultsOutlastTheOperator(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, 2)
		s.after(time.Second, func(*v1.SyntheticCheck) { s.down = true })
		s.after(time.Minute, func(*v1.SyntheticCheck) { s.failing = true })
		s.after(time.Minute, func(*v1.SyntheticCheck) { s.failing = false })
		s.after(2*time.Minute, func(*v1.SyntheticCheck) { s.down = false })
		s.after(3*time.Second, func(c *v1.SyntheticCheck) {
			require.Equal(t, []int64{37, 12}, []int64{c.Status.Successes.Total, c.Status.Failures.Total})
			require.Equal(t, "75.10", c.Status.Uptime.Day)
			require.Zero(t, s.checks[1].Status.Failures.Total, "one that needs the operator has no verdict meanwhile")
		})
	})
}

func TestAnEditDisturbsNoOtherCheckAndRunsNeverOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, begin := newStage(t, 3), time.Now()
		seconds := func(name string) (all []float64) {
			for _, start := range s.starts[name] {
				all = append(all, start.Sub(begin).Truncate(time.Second).Seconds())
			}
			return all
		}
		s.after(7*time.Second, func(c *v1.SyntheticCheck) {
			c.Generation, c.Spec.Interval, s.checks = 2, &metav1.Duration{Duration: 8 * time.Second}, s.checks[:2]
		})
		s.after(15*time.Second, func(c *v1.SyntheticCheck) {
			require.Equal(t, [][]float64{{0, 5, 13, 21}, {0, 5, 10, 15, 20}, {0, 5}}, [][]float64{seconds("0"), seconds("1"), seconds("2")})
			c.Generation, c.Spec.Suspend, c.Annotations, s.takes = 3, true, map[string]string{v1.RunRequestAnnotation: "now"}, 12*time.Second
			clear(s.starts)
		})
		s.after(30*time.Second, func(c *v1.SyntheticCheck) {
			require.Len(t, s.starts["0"], 1)
			require.True(t, c.Status.Runs[0].Requested)
			require.Equal(t, []float64{25, 37, 49}, seconds("1"))
			s.takes = 5 * time.Minute
		})

		alive := func() bool {
			recorder := httptest.NewRecorder()
			s.ServeHTTP(recorder, nil)
			return recorder.Code == http.StatusOK
		}
		require.True(t, alive())
		time.Sleep(2 * time.Minute)
		require.False(t, alive(), "a run hangs")
		s.stop()
		time.Sleep(5 * time.Minute)
	})
}
