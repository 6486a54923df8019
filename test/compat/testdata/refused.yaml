apiVersion: podsteward.io/v1
kind: PodPreset
metadata: {name: region}
spec: {selector: {}, onConflict: Reject, env: [{name: REGION, value: north}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {containers: [{name: app, image: app, env: [{name: REGION, value: south}]}]}
