package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

const (
	// targetTimeout and targetsAtOnce let a run get through many targets of which some hang.
	targetTimeout = 5 * time.Second
	targetsAtOnce = 100
)

type targetFault struct {
	check.Target
	answered bool
	err      error
}

func (a *attempt) services(ctx context.Context, name string, p *v1.ServicesProbe) error {
	targets, err := a.Operator.Targets(ctx, name)
	switch {
	case err != nil:
		return unmeasured{err}
	case len(targets) == 0:
		return fmt.Errorf("no Service with a TCP port matches the selector %s", metav1.FormatLabelSelector(&p.Selector))
	case p.Path != "" && !slices.ContainsFunc(targets, func(t check.Target) bool { return t.HTTP }):
		return unmeasured{errors.New("path applies to no port; give the Services' HTTP ports the name or the appProtocol http")}
	}
	faults := make([]targetFault, len(targets))
	var calls errgroup.Group
	calls.SetLimit(targetsAtOnce)
	for i, target := range targets {
		calls.Go(func() error { faults[i] = a.try(ctx, target, p.Path); return nil })
	}
	_ = calls.Wait()
	if faults = slices.DeleteFunc(faults, func(f targetFault) bool { return f.err == nil }); len(faults) == 0 {
		return nil
	}

	// An endpoint that has left meanwhile, as in a rollout, is no failure.
	if now, err := a.Operator.Targets(ctx, name); err == nil {
		faults = slices.DeleteFunc(faults, func(f targetFault) bool { return !slices.Contains(now, f.Target) })
	}
	var errs []error
	for _, f := range faults {
		// The Service's own address leads to a bad endpoint by chance, and has nothing to add.
		if f.Endpoint || !slices.ContainsFunc(faults, func(e targetFault) bool { return e.Endpoint && e.Service == f.Service && e.Port == f.Port }) {
			errs, a.details.FailedTargets = append(errs, fmt.Errorf("%s: %w", f.Target, f.err)), append(a.details.FailedTargets, f.Failed(f.answered))
		}
	}
	return errors.Join(errs...)
}

func (a *attempt) try(ctx context.Context, target check.Target, path string) targetFault {
	f, timeout := targetFault{Target: target}, min(targetTimeout, a.timeout*2/3)
	switch {
	case target.Address == "":
		f.err = errors.New("it has no ready endpoint")
	case ctx.Err() != nil:
		f.err = errors.New("the run had no time left for it")
	case target.HTTP && path != "":
		f.answered, f.err = a.Get(ctx, &v1.HTTPProbe{URL: "http://" + target.Address + path}, timeout)
	default:
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		f.err = connect(ctx, target.Address)
	}
	return f
}
