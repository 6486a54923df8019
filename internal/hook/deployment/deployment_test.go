package deployment

import (
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

func template(image string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "web"}}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}}}
}

// web has the image "new".
func web() *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "web", Annotations: map[string]string{v1.HooksAnnotation: "h"}},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(2)), Template: template("new"), Selector: &metav1.LabelSelector{}},
		Status:     appsv1.DeploymentStatus{Replicas: 2, UpdatedReplicas: 2, AvailableReplicas: 2},
	}
}

// replicaSet has all its pods available. Without released, it has no such label.
func replicaSet(image, revision, released string, replicas int32) appsv1.ReplicaSet {
	set := appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: "web-" + image, UID: types.UID(image), Annotations: map[string]string{RevisionAnnotation: revision, DesiredAnnotation: "2", v1.HooksAnnotation: "h"},
			Labels: map[string]string{}, OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(workload.Deployment, web())},
		},
		Spec:   appsv1.ReplicaSetSpec{Replicas: &replicas, Template: template(image)},
		Status: appsv1.ReplicaSetStatus{Replicas: replicas, AvailableReplicas: replicas},
	}
	set.Spec.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = image
	if released != "" {
		set.Labels[v1.ReleasedLabel] = released
	}
	return set
}

func with(sets ...appsv1.ReplicaSet) *Workload { return New(web(), sets) }

var (
	serving = replicaSet("old", "1", "1", 2)
	stopped = replicaSet("old", "1", "1", 0)
	held    = replicaSet("new", "2", NeverReleased, 0)
)

func TestTheFingerprintIsThatOfStoredRuns(t *testing.T) {
	assert.Equal(t, "f0cac4fff44b342e", hook.Fingerprint(&held.Spec.Template))
	assert.Equal(t, hook.Fingerprint(&held.Spec.Template), with().Facts().Template)
}

func TestFacts(t *testing.T) {
	stranger := replicaSet("new", "2", "2", 2)
	stranger.OwnerReferences = nil
	for name, c := range map[string]struct {
		w    *Workload
		want hook.Facts
	}{
		"no ReplicaSet yet":      {with(serving, stranger), hook.Facts{}},
		"held":                   {with(serving, held), hook.Facts{Name: "web-new", Revision: "2"}},
		"held, the old stopped":  {with(stopped, held), hook.Facts{Name: "web-new", Revision: "2", OldScaledDown: true}},
		"released":               {with(stopped, replicaSet("new", "2", "2", 2)), hook.Facts{Name: "web-new", Revision: "2", Served: true, InService: true, ScaledUp: true, Complete: true, OldScaledDown: true}},
		"released by hand":       {with(serving, replicaSet("new", "2", NeverReleased, 1)), hook.Facts{Name: "web-new", Revision: "2", Served: true, InService: true, ScaledUp: true}},
		"from before the opt-in": {with(replicaSet("new", "1", "", 0)), hook.Facts{Name: "web-new", Revision: "1", Served: true, InService: true, OldScaledDown: true}},
		"rollback, unnumbered":   {with(replicaSet("old", "10", "10", 2), replicaSet("new", "9", "9", 0)), hook.Facts{Name: "web-new", Served: true, InService: true}},
		"withdrawn":              {with(serving, replicaSet("new", "2", Withdrawn, 1)), hook.Facts{Name: "web-new", Revision: "2", ScaledUp: true, Withdrawn: true}},
		"rollback, numbered":     {with(replicaSet("old", "2", "2", 2), replicaSet("new", "3", "1", 0)), hook.Facts{Name: "web-new", Revision: "3", Served: true}},
	} {
		c.want.Template, c.want.Base, c.want.HistoryLimit = c.w.template, c.w.template, 10
		c.want.Kind = workload.Deployment
		assert.Equal(t, c.want, c.w.Facts(), name)
	}
}

func TestWhichRevisionIsGoneBackTo(t *testing.T) {
	neverUp := replicaSet("bad", "2", "2", 2)
	neverUp.Status.AvailableReplicas = 0
	unfinished := &v1.HookRun{Spec: v1.HookRunSpec{Previous: "web-old"}}
	for name, c := range map[string]struct {
		w          *Workload
		unfinished *v1.HookRun
		name       string
		keep       bool
	}{
		"none that served":          {with(held, replicaSet("other", "1", NeverReleased, 0)), nil, "", false},
		"the most available":        {with(serving, neverUp, held), nil, "web-old", true},
		"the last that served":      {with(replicaSet("old", "3", "1", 0), replicaSet("last", "2", "2", 0)), nil, "web-last", false},
		"one that came up and died": {with(stopped, neverUp), nil, "web-bad", true},
		"not one that never did":    {with(stopped, neverUp), unfinished, "web-old", true},
		"unless it is all there is": {with(neverUp), unfinished, "web-bad", true},
	} {
		previous, keep := c.w.Previous(c.unfinished)
		assert.Equal(t, c.name, previous, name)
		assert.Equal(t, c.keep, keep, name)
	}
}

func TestOldPodsAreKnownEvenIfTheirReplicaSetIsPruned(t *testing.T) {
	adopted := replicaSet("adopted", "1", "1", 0)
	adopted.Name = "other-name"
	job := replicaSet("job", "", "", 0)
	job.Name = "job"
	for set, old := range map[*appsv1.ReplicaSet]bool{&stopped: true, &adopted: true, &held: false, &job: false} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: set.Spec.Template.Labels, OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(workload.ReplicaSet, set)}}}
		assert.Equal(t, old, with(held, adopted).IsOld(pod), set.Name)
	}
	assert.False(t, with(held).IsOld(&corev1.Pod{}))
}

func TestRestoreChangesOnlyACopysTemplate(t *testing.T) {
	w, want := with(serving, held), web()
	assert.Equal(t, want, w.Restore("gone"))
	want.Spec.Template = template("old")
	assert.Equal(t, want, w.Restore("web-old"))
	assert.Equal(t, web(), w.Deployment)
}

func TestUnderRecreateTheTargetIsCreatedEmptyAndHeld(t *testing.T) {
	recreating := func(sets ...appsv1.ReplicaSet) *Workload {
		d := web()
		d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		return New(d, sets)
	}
	assert.Nil(t, with(serving).MissingTarget())
	assert.Nil(t, recreating(stopped).MissingTarget())

	w := recreating(serving)
	_, parent := w.OwnerFor(w.template)
	assert.Same(t, w.Deployment, parent)
	set := w.MissingTarget()
	assert.Equal(t, "web-"+set.Spec.Selector.MatchLabels[appsv1.DefaultDeploymentUniqueLabelKey], set.Name)
	assert.NotContains(t, set.Spec.Template.Labels, v1.ReleasedLabel)
	w.Add(set)
	_, parent = w.OwnerFor(w.template)
	assert.Same(t, set, parent)
	assert.False(t, w.Facts().Served)
	assert.Nil(t, w.MissingTarget())
}
