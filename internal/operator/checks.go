package operator

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/kuberhealthy"
	"github.com/podsteward/podsteward/internal/check/resident"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	checkcontroller "github.com/podsteward/podsteward/internal/controller/check"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/webhook"
	"github.com/podsteward/podsteward/internal/webhook/checkguard"
	"github.com/podsteward/podsteward/internal/webhook/checkreport"
)

// addChecks adds the controller, and on every replica the server for reports, the status page and the metrics.
func (s *shared) addChecks(ctx context.Context) error {
	if !s.Checks.Enabled {
		return nil
	}
	o, cache := s.Checks, s.manager.GetCache()
	_, checksErr := cache.GetInformer(ctx, &v1.SyntheticCheck{})
	_, leaseErr := cache.GetInformer(ctx, &coordinationv1.Lease{})
	controller := &checkcontroller.Controller{
		Runner: s.runner, Events: s.events, Publisher: s.publisher, Roots: s.roots,
		Site: check.Site{ProbeImage: o.ProbeImage, ReportURL: cmp.Or(o.ReportURL, "http://"+name+"."+s.Namespace+".svc/check")},
	}
	own, err := checkcontroller.NewOwn(s.manager.GetClient(), s.manager.GetAPIReader(), s.Namespace, o.Own)
	if err := errors.Join(checksErr, leaseErr, err); err != nil {
		return err
	}
	series := &publish.Collector{Name: "podsteward_checks", Series: func(out publish.Scrape) {
		if view, err := s.viewChecks(ctx); err == nil {
			out.Checks(view.Checks, view.Now)
			out.Kuberhealthy(view, o.ErrorLabelLength)
		}
	}}
	s.manager.GetWebhookServer().Register(admission.CheckGuardPath, webhook.Reviewer(checkguard.Guard{Clock: s.clock}.Review))
	return errors.Join(
		checkreport.Index(ctx, cache), runner.IndexChecks(ctx, cache), controller.Register(s.manager), s.manager.AddHealthzCheck("checks", controller.Alive),
		s.manager.Add(own), s.manager.Add(series), s.manager.Add(s.checkServer()),
	)
}

func (s *shared) checkServer() *manager.Server {
	reports := &checkreport.Reports{Client: s.manager.GetClient(), Live: s.manager.GetAPIReader(), Publisher: s.publisher, Clock: s.clock}
	page := func(w http.ResponseWriter, request *http.Request) {
		view, err := s.viewChecks(request.Context())
		page, encodingErr := view.Page(request.URL.Query().Get("namespace"))
		if err := errors.Join(err, encodingErr); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		// It is 200 whatever the verdicts.
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		_, _ = w.Write(append(page, '\n')) //nolint:gosec // It is JSON, and is served as that.
	}
	mux := http.NewServeMux()
	mux.Handle("/check", reports)
	mux.Handle("/externalCheckStatus", reports)
	for _, base := range []string{"/check", "/externalCheckStatus"} {
		mux.Handle("POST "+base+resident.Path, reports.Resident())
		mux.Handle("POST "+base+check.TargetsPath, reports.Targets())
	}
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodGet && request.Method != http.MethodHead {
			http.Error(w, "reports go to /check", http.StatusMethodNotAllowed)
			return
		}
		page(w, request)
	})
	return &manager.Server{Name: "checks", ShutdownTimeout: new(10 * time.Second), Server: &http.Server{
		Addr: s.Checks.Address, Handler: mux, MaxHeaderBytes: 16 << 10, ReadTimeout: 15 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: time.Minute,
	}}
}

func (s *shared) viewChecks(ctx context.Context) (kuberhealthy.View, error) {
	var checks v1.SyntheticCheckList
	err := s.manager.GetClient().List(ctx, &checks, client.UnsafeDisableDeepCopy)
	slices.SortFunc(checks.Items, func(a, b v1.SyntheticCheck) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	view := kuberhealthy.View{Format: s.Checks.Format, Checks: checks.Items, Now: s.clock.Now()}
	select {
	case <-s.manager.Elected():
		view.Leader, view.Leading = s.publisher.Instance, true
	default:
		var lease coordinationv1.Lease
		if s.manager.GetClient().Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, &lease) == nil {
			view.Leader, _, _ = strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
		}
	}
	return view, err
}
