apiVersion: settings.k8s.io/v1alpha1
kind: PodPreset
metadata: {name: region}
spec: {selector: {matchLabels: {app: web}}, env: [{name: REGION, value: north}], unheardOf: true}
