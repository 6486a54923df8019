package rollout

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func (m *machine) condition() metav1.Condition {
	c := metav1.Condition{Status: metav1.ConditionFalse, Reason: string(m.State.Phase)}
	switch m.State.Phase {
	case v1.PresetComplete:
		c.Status, c.Message = metav1.ConditionTrue, "All new pods get revision "+m.State.Revision+"."
	case v1.PresetProgressing:
		proof := m.proof()
		c.Reason, c.Message = proof.reason, fmt.Sprintf("Stage %d of %d (%d%%, %s) waits for %s.", m.State.Stage, max(int(m.State.Stage), len(m.stages())),
			m.percent(), text.Count(len(where(m.Fleet.In(m.State.Share), (*Workload).lasts)), "workload"), proof.waitsFor)
	case v1.PresetAborted:
		c.Message = fmt.Sprintf("Revision %s was aborted in stage %d. %s.", m.State.Revision, m.State.Stage, m.fallback())
	case v1.PresetHalted:
		c.Message = fmt.Sprintf("Revision %s halted in stage %d", m.State.Revision, m.State.Stage)
		if root := m.State.Root; root != nil {
			c.Message += fmt.Sprintf(", for %s: %s", root.Cause, text.Bound(root.Message, text.MaxMessage*3/4))
		}
		c.Message += ". " + m.fallback() + "."
	}
	return c
}

func (m *machine) fallback() string {
	switch {
	case m.State.LastGood != nil:
		return "New pods get the last good revision " + m.State.LastGoodRevision
	case m.preset.Spec.Required:
		return "New pods still get it, because the preset is required and has no earlier content"
	}
	return "New pods do not get the preset, unless they require it"
}
