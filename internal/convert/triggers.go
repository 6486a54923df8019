package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type trigger struct {
	Type              string `json:"type"`
	ImageChangeParams struct {
		Automatic          bool                   `json:"automatic"`
		ContainerNames     []string               `json:"containerNames"`
		From               corev1.ObjectReference `json:"from"`
		LastTriggeredImage string                 `json:"lastTriggeredImage"`
	} `json:"imageChangeParams"`
}

// imageTrigger is an entry of the annotation by which OpenShift updates the images of a Deployment.
type imageTrigger struct {
	From      corev1.ObjectReference `json:"from"`
	FieldPath string                 `json:"fieldPath"`
	Paused    bool                   `json:"paused,omitempty"`
}

func (c *conversion) triggers(triggers []trigger, d *appsv1.Deployment) error {
	if triggers != nil && !slices.ContainsFunc(triggers, func(t trigger) bool { return t.Type == "ConfigChange" }) {
		c.lose("spec.triggers", "every change to a Deployment's template rolls out; kubectl rollout pause holds them back")
	}
	var entries []imageTrigger
	pod := &d.Spec.Template.Spec
	for i, t := range triggers {
		params := t.ImageChangeParams
		if t.Type != "ImageChange" {
			continue
		}
		params.From.Kind = cmp.Or(params.From.Kind, "ImageStreamTag")
		field := fmt.Sprintf("spec.triggers[%d].imageChangeParams", i)
		if c.OnOpenShift {
			c.note("%s is now the annotation image.openshift.io/triggers", field)
		} else {
			c.lose(field, "ImageChange is now the annotation image.openshift.io/triggers, which only OpenShift follows; elsewhere, set the image yourself")
		}
		for at, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
			for j := range containers {
				if container := &containers[j]; slices.Contains(params.ContainerNames, container.Name) {
					if strings.TrimSpace(container.Image)+params.LastTriggeredImage == "" {
						c.note("container %s had no image, and has the placeholder %s until the trigger or you replace it", container.Name, params.From.Name)
					}
					container.Image = cmp.Or(strings.TrimSpace(container.Image), params.LastTriggeredImage, params.From.Name)
					path := fmt.Sprintf(`spec.template.spec.%s[?(@.name==%q)].image`, []string{"initContainers", "containers"}[at], container.Name)
					entries = append(entries, imageTrigger{From: params.From, FieldPath: path, Paused: !params.Automatic})
				}
			}
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		if strings.TrimSpace(container.Image) == "" {
			c.lose("spec.template.spec", "container "+container.Name+" has no image and no trigger; give it one")
		}
	}
	if len(entries) == 0 {
		return nil
	}
	encoded, err := json.Marshal(entries)
	metav1.SetMetaDataAnnotation(&d.ObjectMeta, "image.openshift.io/triggers", string(encoded))
	return err
}
