# A Kustomize patch that teaches a Flux Kustomization or HelmRelease the health of podsteward's kinds: see docs/gitops.md.
# Flux first compares status.observedGeneration with the generation. An object that is neither failed nor current is in progress.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: any # The patch's target says which.
spec:
  healthCheckExprs:
    - apiVersion: podsteward.io/v1
      kind: RolloutHook
      failed: status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False')
      current: status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')

    - apiVersion: podsteward.io/v1
      kind: HookRun
      failed: status.?phase.orValue('') in ['Failed', 'Aborted']
      current: status.?phase.orValue('') in ['Succeeded', 'Superseded']

    # Nothing waits for a check that is suspended, or for the first verdict of one on a schedule.
    - apiVersion: podsteward.io/v1
      kind: SyntheticCheck
      failed: >-
        !spec.?suspend.orValue(false) &&
        !status.?conditions.orValue([]).exists(c, c.type == 'Silenced' && c.status == 'True') &&
        status.?conditions.orValue([]).exists(c, c.type == 'Healthy' && c.status == 'False')
      current: >-
        spec.?suspend.orValue(false) ||
        status.?conditions.orValue([]).exists(c, c.type == 'Silenced' && c.status == 'True') ||
        (!status.?conditions.orValue([]).exists(c, c.type == 'Stale' && c.status == 'True') &&
        status.?conditions.orValue([]).exists(c, c.type == 'Healthy' && (c.status == 'True' || has(spec.schedule))))

    - apiVersion: podsteward.io/v1
      kind: PodWatch
      failed: status.?conditions.orValue([]).exists(c, c.type == 'Degraded' && (c.status == 'True' || c.reason == 'Invalid'))
      current: status.?conditions.orValue([]).exists(c, c.type == 'Degraded' && c.status == 'False')

    # A new preset is NotRegistered for a moment, and an edited one may keep a condition of its last generation.
    - apiVersion: podsteward.io/v1
      kind: PodPreset
      failed: >-
        status.?conditions.orValue([]).exists(c, c.observedGeneration == metadata.generation &&
        ((c.type == 'Ready' && c.status == 'False' && c.reason != 'NotRegistered') || (c.type == 'BreaksPods' && c.status == 'True')))
      current: >-
        status.?conditions.orValue([]).exists(c, c.observedGeneration == metadata.generation && c.type == 'Ready' && c.status == 'True')

    - apiVersion: podsteward.io/v1
      kind: ClusterPodPreset
      failed: >-
        status.?conditions.orValue([]).exists(c, c.observedGeneration == metadata.generation &&
        ((c.type == 'Ready' && c.status == 'False' && c.reason != 'NotRegistered') || (c.type == 'BreaksPods' && c.status == 'True')))
      current: >-
        status.?conditions.orValue([]).exists(c, c.observedGeneration == metadata.generation && c.type == 'Ready' && c.status == 'True')

    - apiVersion: podsteward.io/v1
      kind: PodRetention
      failed: status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False')
      current: status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')

    # A window may be days away.
    - apiVersion: podsteward.io/v1
      kind: Reload
      failed: >-
        status.?conditions.orValue([]).exists(c, c.status == 'False' && !(c.reason in ['OutsideWindow', 'ContentChanging', 'Restarting']))
      current: status.?conditions.orValue([]).exists(c, c.reason in ['PodsCurrent', 'OutsideWindow'])
