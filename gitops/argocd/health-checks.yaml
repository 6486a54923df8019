# A patch for argocd-cm that teaches Argo CD the health of podsteward's kinds: see docs/gitops.md.
# Each script stands alone, and needs none of the libraries that Argo CD keeps closed.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.podsteward.io_RolloutHook: |
    local conditions = {}
    for _, c in ipairs((obj.status or {}).conditions or {}) do
      if c.observedGeneration == obj.metadata.generation then conditions[c.type] = c end
    end
    local ready = conditions.Ready
    if ready == nil then return {status = "Progressing", message = "Waiting for podsteward"} end
    local health = {True = "Healthy", False = "Degraded", Unknown = "Progressing"}
    return {status = health[ready.status], message = ready.message}

  resource.customizations.health.podsteward.io_HookRun: |
    local status, message = obj.status or {}, "Waiting for podsteward"
    for _, c in ipairs(status.conditions or {}) do
      if c.type == "Succeeded" then message = c.message end
    end
    local health = {Succeeded = "Healthy", Superseded = "Healthy", Failed = "Degraded", Aborted = "Degraded"}
    return {status = health[status.phase or ""] or "Progressing", message = message}

  resource.customizations.health.podsteward.io_SyntheticCheck: |
    local conditions = {}
    for _, c in ipairs((obj.status or {}).conditions or {}) do
      if c.observedGeneration == obj.metadata.generation then conditions[c.type] = c end
    end
    local healthy = conditions.Healthy
    if healthy == nil then return {status = "Progressing", message = "Waiting for podsteward"} end
    -- Argo CD's own Suspended would hold up later sync waves.
    if obj.spec.suspend then return {status = "Healthy", message = "The check is suspended"} end
    local silenced = conditions.Silenced or {}
    if silenced.status == "True" then return {status = "Healthy", message = silenced.message} end
    if healthy.status == "False" then return {status = "Degraded", message = healthy.message} end
    local stale = conditions.Stale or {}
    if stale.status == "True" then return {status = "Progressing", message = stale.message} end
    -- The first verdict of a check on a schedule may be days away.
    if healthy.status == "True" or obj.spec.schedule then return {status = "Healthy", message = healthy.message} end
    return {status = "Progressing", message = healthy.message}

  resource.customizations.health.podsteward.io_PodWatch: |
    local conditions = {}
    for _, c in ipairs((obj.status or {}).conditions or {}) do
      if c.observedGeneration == obj.metadata.generation then conditions[c.type] = c end
    end
    local degraded = conditions.Degraded
    if degraded == nil then return {status = "Progressing", message = "Waiting for podsteward"} end
    if degraded.reason == "Invalid" then return {status = "Degraded", message = degraded.message} end
    local health = {True = "Degraded", False = "Healthy", Unknown = "Progressing"}
    return {status = health[degraded.status], message = degraded.message}

  resource.customizations.health.podsteward.io_PodPreset: |
    local conditions = {}
    for _, c in ipairs((obj.status or {}).conditions or {}) do
      if c.observedGeneration == obj.metadata.generation then conditions[c.type] = c end
    end
    local ready = conditions.Ready
    if ready == nil then return {status = "Progressing", message = "Waiting for podsteward"} end
    local breaks = conditions.BreaksPods or {}
    if breaks.status == "True" then return {status = "Degraded", message = breaks.message} end
    -- A new preset is not registered for a moment.
    if ready.reason == "NotRegistered" then return {status = "Progressing", message = ready.message} end
    local health = {True = "Healthy", False = "Degraded", Unknown = "Progressing"}
    return {status = health[ready.status], message = ready.message}

  resource.customizations.health.podsteward.io_ClusterPodPreset: |
    local conditions = {}
    for _, c in ipairs((obj.status or {}).conditions or {}) do
      if c.observedGeneration == obj.metadata.generation then conditions[c.type] = c end
    end
    local ready = conditions.Ready
    if ready == nil then return {status = "Progressing", message = "Waiting for podsteward"} end
    local breaks = conditions.BreaksPods or {}
    if breaks.status == "True" then return {status = "Degraded", message = breaks.message} end
    -- A new preset is not registered for a moment.
    if ready.reason == "NotRegistered" then return {status = "Progressing", message = ready.message} end
    local health = {True = "Healthy", False = "Degraded", Unknown = "Progressing"}
    return {status = health[ready.status], message = ready.message}

  resource.customizations.health.podsteward.io_PodRetention: |
    local conditions = {}
    for _, c in ipairs((obj.status or {}).conditions or {}) do
      if c.observedGeneration == obj.metadata.generation then conditions[c.type] = c end
    end
    local ready = conditions.Ready
    if ready == nil then return {status = "Progressing", message = "Waiting for podsteward"} end
    local health = {True = "Healthy", False = "Degraded", Unknown = "Progressing"}
    return {status = health[ready.status], message = ready.message}

  resource.customizations.health.podsteward.io_Reload: |
    local conditions = {}
    for _, c in ipairs((obj.status or {}).conditions or {}) do conditions[c.type] = c end
    local watching, upToDate = conditions.Watching or {}, conditions.UpToDate
    if upToDate == nil then return {status = "Progressing", message = "Waiting for podsteward"} end
    if watching.status == "False" then return {status = "Degraded", message = watching.message} end
    local health = {PodsCurrent = "Healthy", OutsideWindow = "Healthy", ContentChanging = "Progressing", Restarting = "Progressing"}
    return {status = health[upToDate.reason] or "Degraded", message = upToDate.message}
