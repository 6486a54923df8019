package diagnose

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/kube/event"
)

const istioPlaceholder = "auto"

// pull looks at a container whose image cannot be pulled. Between tries its status says only that it is backing off.
func (s *subject) pull(status *corev1.ContainerStatus) *Finding {
	waiting, image := status.State.Waiting, s.facts(status.Name, "").image()
	if image == istioPlaceholder {
		return s.state(MissedInjection, status.Name, waiting.Reason, `the image is still "auto", which Istio's injector should have replaced`,
			"check that istiod runs and that injection is on for namespace ${namespace}, and then delete pod ${pod}")
	}
	clues := []clue{{lookUpPull(waiting.Message, image), waiting.Reason, waiting.Message}}
	failures := s.history.about(status.Name).warnings().saying("failed to pull image", "failed to inspect image", "errimagepull: ")
	for _, e := range failures.where(func(e *event.Event) bool { return s.concerns(e, image) }) {
		clues = append(clues, clue{lookUpPull(e.Message, image), waiting.Reason, e.Message})
	}
	best := strongest(clues)
	explained := best.wording != nil
	if !explained {
		best = clues[min(1, len(clues)-1)]
		best.wording = &wording{cause: Unknown, advice: "try to pull ${image} on node ${node}, as with crictl pull"}
	}
	f := s.conclude(best, status.Name)
	if !explained && len(clues) == 1 {
		f.Evidence = []string{"no Event has the reason for the failed pull; it may have expired"}
	}
	// Times are in whole seconds, and a failure often has that of its try.
	own := s.history.about(status.Name)
	if pulls := own.reason("Pulling", "Pulled"); len(pulls) > 0 {
		f.Retrying = len(own.reason("Failed", "BackOff", "InspectFailed").since(pulls[0].Last)) == 0
	}
	if f.Cause == ImagePullDenied {
		f.Evidence = s.history.reason("FailedToRetrieveImagePullSecret").messages()
	}
	return f
}

var quotedImage = regexp.MustCompile(`^Failed to pull image "([^"]+)"`)

// concerns leaves out the Events about another container's image, or one that the pod has since been changed from.
func (s *subject) concerns(e *event.Event, image string) bool {
	named := facts{message: e.Message}.find(quotedImage)
	if named == "" || image == "" || named == image {
		return true
	}
	if s.volumeWithImage(named) != nil {
		return false
	}
	// An Event that names no container can only be told apart if there is another to give it to.
	return e.Container == "" && len(s.statuses()) == 1
}

// Names and addresses may hold any word or number: team/unauthorized:404 is a fine name for an image.
var locator = regexp.MustCompile(`[a-z]+://[^\s"\\]+|sha256:[0-9a-f]+`)

// lookUpPull reads only what the registry or the runtime had to say.
func lookUpPull(message, image string) *wording {
	// CRI-O adds what its mirrors said, and the result of trying the name as an artifact.
	message, _, _ = strings.Cut(message, "; artifact err")
	if before, rest, ok := strings.Cut(message, "(Mirrors also failed:"); ok {
		if at := strings.LastIndex(rest, "]):"); at >= 0 {
			message = before + rest[at:]
		}
	}
	message = locator.ReplaceAllString(message, "")
	if repository, _, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":"); strings.Contains(image, "/") {
		message = strings.NewReplacer(image, "", "/"+repository, "").Replace(message)
	} else if image != "" {
		message = strings.NewReplacer(`"`+image+`"`, "", "/"+repository, "").Replace(message)
	}
	return pullWordings.lookUp(message)
}
