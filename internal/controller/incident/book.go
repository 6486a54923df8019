package incident

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/ledger"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/publish"
)

const saveTimeout = 3 * time.Second

// A book is the ledger, which the controller and the senders share. If that cannot be stored, notices go on from memory:
// one too many after a change of leader is better than none.
type book struct {
	client    client.Writer
	live      client.Reader
	namespace string
	// news has a channel for each receiver.
	news map[string]chan struct{}

	mu sync.Mutex
	// ledger is nil until it has been read.
	ledger *incident.Ledger
	stored map[string]incident.Progress
}

// open reads the ledger, once.
func (b *book) open(ctx context.Context) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ledger != nil {
		return nil
	}
	l, err := ledger.ReadIncidents(ctx, b.live, b.namespace)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || errors.Is(err, ledger.ErrDamaged) {
		ctrl.LoggerFrom(ctx).Error(err, "The incidents that are open will be told again")
		l = incident.NewLedger()
	} else if err != nil {
		return err
	}
	b.ledger, b.stored = l, maps.Clone(l.Receivers)
	l.Subscribe(slices.Sorted(maps.Keys(b.news)))
	return nil
}

// view calls a function, unless the ledger has yet to be read.
func (b *book) view(read func(*incident.Ledger)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ledger != nil {
		read(b.ledger)
	}
}

// change is view for a function that may drop notices.
func (b *book) change(write func(*incident.Ledger)) {
	b.view(func(l *incident.Ledger) {
		before := maps.Clone(l.Receivers)
		write(l)
		for name, p := range l.Receivers {
			publish.Notices.WithLabelValues(name, "dropped").Add(float64(max(p.Dropped-before[name].Dropped, 0)))
		}
	})
}

// save reports whether all is stored. What has been sent is recorded even if the replica is shutting down.
func (b *book) save(ctx context.Context) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.ledger.Unsaved() && maps.Equal(b.stored, b.ledger.Receivers) {
		return true
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	if err := ledger.SaveIncidents(ctx, b.client, b.namespace, b.ledger); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "A new leader may repeat notices")
		return false
	}
	b.stored = maps.Clone(b.ledger.Receivers)
	return true
}

// announce has the senders look for new notices.
func (b *book) announce() {
	for _, news := range b.news {
		select {
		case news <- struct{}{}:
		default:
		}
	}
}
