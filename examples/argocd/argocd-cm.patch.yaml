# sparkwright gitops argocd --only config
# Merge it: kubectl patch configmap argocd-cm -n argocd --type merge --patch-file FILE
data:
  resource.customizations.health.sparkoperator.k8s.io_SparkApplication: |
    local mustComplete = false
    local whenSuspended = "Suspended"
    local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
    local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
    local function report(health, message)
      return { status = health, message = message }
    end

    if obj.metadata.deletionTimestamp ~= nil then
      return report("Progressing", "Being deleted")
    end

    local status = obj.status or {}
    local application = status.applicationState or {}
    local state = application.state or status.scheduleState or status.state
    local finished = not (mustComplete and obj.kind == "SparkApplication") or state == "COMPLETED"
    -- A later wave that waits for a job's result must not pass a job that has none.
    local suspended = finished and whenSuspended or "Suspended"

    -- Kubeflow's operator writes a state and no generation.
    if status.observedGeneration == nil and state ~= nil and state ~= "" then
      local ready = finished and "Healthy" or "Progressing"
      local byState = {
        RUNNING = ready, COMPLETED = ready, Scheduled = ready, Ready = ready,
        FAILED = "Degraded", FailedValidation = "Degraded", Failed = "Degraded",
        SUSPENDED = kueueSuspends and "Progressing" or suspended,
      }
      return report(byState[state] or "Progressing", application.errorMessage or status.reason or state)
    end

    if (status.observedGeneration or -1) < 0 then
      return report("Progressing", "No operator has seen it yet; check that one watches this namespace")
    end
    if status.observedGeneration ~= obj.metadata.generation then
      return report("Progressing", "Waiting for the operator to see the new spec")
    end

    local holding, ready = {}, {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holding[condition.type] = condition
      end
      if condition.type == "Ready" then
        ready = condition
      end
    end

    local function words(condition)
      if condition.message ~= nil and condition.message ~= "" then
        return condition.message
      end
      return condition.reason or state or ""
    end

    -- An annotation raises no generation, so the last run's result would pass for the rerun's.
    local rerun = (obj.metadata.annotations or {})["sparkoperator.k8s.io/rerun"] or ""
    local canRerun = obj.kind == "SparkApplication" and ready.reason ~= "InvalidSpec"
    if canRerun and rerun ~= "" and rerun ~= (status.run or {}).rerunAnnotation then
      return report("Progressing", "Waiting for the operator to start the rerun")
    end

    if holding.Stalled then
      return report("Degraded", words(holding.Stalled))
    end
    -- Not Stalled, since it goes on retrying. It is Ready too, during each short life of its driver.
    if holding.CrashLooping then
      return report("Degraded", words(holding.CrashLooping))
    end
    if holding.Waiting and holding.Waiting.reason == "RestoredFromBackup" then
      return report(suspended, words(holding.Waiting))
    end
    -- A Connect server that is stopped, idle or suspended, holds up no sync wave.
    if holding.Ready and ready.reason == "Suspended" and obj.kind ~= "SparkConnect" then
      return report(suspended, words(ready))
    end
    -- Executors come and go, so they change the message and never what a sync waits on.
    local message = words(holding.Waiting or ready)
    if holding.ExecutorsWaiting then
      message = message .. ", but " .. words(holding.ExecutorsWaiting)
    end
    return report(holding.Ready and finished and "Healthy" or "Progressing", message)
  resource.customizations.health.sparkoperator.k8s.io_ScheduledSparkApplication: |
    local mustComplete = false
    local whenSuspended = "Suspended"
    local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
    local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
    local function report(health, message)
      return { status = health, message = message }
    end

    if obj.metadata.deletionTimestamp ~= nil then
      return report("Progressing", "Being deleted")
    end

    local status = obj.status or {}
    local application = status.applicationState or {}
    local state = application.state or status.scheduleState or status.state
    local finished = not (mustComplete and obj.kind == "SparkApplication") or state == "COMPLETED"
    -- A later wave that waits for a job's result must not pass a job that has none.
    local suspended = finished and whenSuspended or "Suspended"

    -- Kubeflow's operator writes a state and no generation.
    if status.observedGeneration == nil and state ~= nil and state ~= "" then
      local ready = finished and "Healthy" or "Progressing"
      local byState = {
        RUNNING = ready, COMPLETED = ready, Scheduled = ready, Ready = ready,
        FAILED = "Degraded", FailedValidation = "Degraded", Failed = "Degraded",
        SUSPENDED = kueueSuspends and "Progressing" or suspended,
      }
      return report(byState[state] or "Progressing", application.errorMessage or status.reason or state)
    end

    if (status.observedGeneration or -1) < 0 then
      return report("Progressing", "No operator has seen it yet; check that one watches this namespace")
    end
    if status.observedGeneration ~= obj.metadata.generation then
      return report("Progressing", "Waiting for the operator to see the new spec")
    end

    local holding, ready = {}, {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holding[condition.type] = condition
      end
      if condition.type == "Ready" then
        ready = condition
      end
    end

    local function words(condition)
      if condition.message ~= nil and condition.message ~= "" then
        return condition.message
      end
      return condition.reason or state or ""
    end

    -- An annotation raises no generation, so the last run's result would pass for the rerun's.
    local rerun = (obj.metadata.annotations or {})["sparkoperator.k8s.io/rerun"] or ""
    local canRerun = obj.kind == "SparkApplication" and ready.reason ~= "InvalidSpec"
    if canRerun and rerun ~= "" and rerun ~= (status.run or {}).rerunAnnotation then
      return report("Progressing", "Waiting for the operator to start the rerun")
    end

    if holding.Stalled then
      return report("Degraded", words(holding.Stalled))
    end
    -- Not Stalled, since it goes on retrying. It is Ready too, during each short life of its driver.
    if holding.CrashLooping then
      return report("Degraded", words(holding.CrashLooping))
    end
    if holding.Waiting and holding.Waiting.reason == "RestoredFromBackup" then
      return report(suspended, words(holding.Waiting))
    end
    -- A Connect server that is stopped, idle or suspended, holds up no sync wave.
    if holding.Ready and ready.reason == "Suspended" and obj.kind ~= "SparkConnect" then
      return report(suspended, words(ready))
    end
    -- Executors come and go, so they change the message and never what a sync waits on.
    local message = words(holding.Waiting or ready)
    if holding.ExecutorsWaiting then
      message = message .. ", but " .. words(holding.ExecutorsWaiting)
    end
    return report(holding.Ready and finished and "Healthy" or "Progressing", message)
  resource.customizations.health.sparkoperator.k8s.io_SparkCluster: |
    local mustComplete = false
    local whenSuspended = "Suspended"
    local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
    local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
    local function report(health, message)
      return { status = health, message = message }
    end

    if obj.metadata.deletionTimestamp ~= nil then
      return report("Progressing", "Being deleted")
    end

    local status = obj.status or {}
    local application = status.applicationState or {}
    local state = application.state or status.scheduleState or status.state
    local finished = not (mustComplete and obj.kind == "SparkApplication") or state == "COMPLETED"
    -- A later wave that waits for a job's result must not pass a job that has none.
    local suspended = finished and whenSuspended or "Suspended"

    -- Kubeflow's operator writes a state and no generation.
    if status.observedGeneration == nil and state ~= nil and state ~= "" then
      local ready = finished and "Healthy" or "Progressing"
      local byState = {
        RUNNING = ready, COMPLETED = ready, Scheduled = ready, Ready = ready,
        FAILED = "Degraded", FailedValidation = "Degraded", Failed = "Degraded",
        SUSPENDED = kueueSuspends and "Progressing" or suspended,
      }
      return report(byState[state] or "Progressing", application.errorMessage or status.reason or state)
    end

    if (status.observedGeneration or -1) < 0 then
      return report("Progressing", "No operator has seen it yet; check that one watches this namespace")
    end
    if status.observedGeneration ~= obj.metadata.generation then
      return report("Progressing", "Waiting for the operator to see the new spec")
    end

    local holding, ready = {}, {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holding[condition.type] = condition
      end
      if condition.type == "Ready" then
        ready = condition
      end
    end

    local function words(condition)
      if condition.message ~= nil and condition.message ~= "" then
        return condition.message
      end
      return condition.reason or state or ""
    end

    -- An annotation raises no generation, so the last run's result would pass for the rerun's.
    local rerun = (obj.metadata.annotations or {})["sparkoperator.k8s.io/rerun"] or ""
    local canRerun = obj.kind == "SparkApplication" and ready.reason ~= "InvalidSpec"
    if canRerun and rerun ~= "" and rerun ~= (status.run or {}).rerunAnnotation then
      return report("Progressing", "Waiting for the operator to start the rerun")
    end

    if holding.Stalled then
      return report("Degraded", words(holding.Stalled))
    end
    -- Not Stalled, since it goes on retrying. It is Ready too, during each short life of its driver.
    if holding.CrashLooping then
      return report("Degraded", words(holding.CrashLooping))
    end
    if holding.Waiting and holding.Waiting.reason == "RestoredFromBackup" then
      return report(suspended, words(holding.Waiting))
    end
    -- A Connect server that is stopped, idle or suspended, holds up no sync wave.
    if holding.Ready and ready.reason == "Suspended" and obj.kind ~= "SparkConnect" then
      return report(suspended, words(ready))
    end
    -- Executors come and go, so they change the message and never what a sync waits on.
    local message = words(holding.Waiting or ready)
    if holding.ExecutorsWaiting then
      message = message .. ", but " .. words(holding.ExecutorsWaiting)
    end
    return report(holding.Ready and finished and "Healthy" or "Progressing", message)
  resource.customizations.health.sparkoperator.k8s.io_SparkConnect: |
    local mustComplete = false
    local whenSuspended = "Suspended"
    local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
    local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
    local function report(health, message)
      return { status = health, message = message }
    end

    if obj.metadata.deletionTimestamp ~= nil then
      return report("Progressing", "Being deleted")
    end

    local status = obj.status or {}
    local application = status.applicationState or {}
    local state = application.state or status.scheduleState or status.state
    local finished = not (mustComplete and obj.kind == "SparkApplication") or state == "COMPLETED"
    -- A later wave that waits for a job's result must not pass a job that has none.
    local suspended = finished and whenSuspended or "Suspended"

    -- Kubeflow's operator writes a state and no generation.
    if status.observedGeneration == nil and state ~= nil and state ~= "" then
      local ready = finished and "Healthy" or "Progressing"
      local byState = {
        RUNNING = ready, COMPLETED = ready, Scheduled = ready, Ready = ready,
        FAILED = "Degraded", FailedValidation = "Degraded", Failed = "Degraded",
        SUSPENDED = kueueSuspends and "Progressing" or suspended,
      }
      return report(byState[state] or "Progressing", application.errorMessage or status.reason or state)
    end

    if (status.observedGeneration or -1) < 0 then
      return report("Progressing", "No operator has seen it yet; check that one watches this namespace")
    end
    if status.observedGeneration ~= obj.metadata.generation then
      return report("Progressing", "Waiting for the operator to see the new spec")
    end

    local holding, ready = {}, {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holding[condition.type] = condition
      end
      if condition.type == "Ready" then
        ready = condition
      end
    end

    local function words(condition)
      if condition.message ~= nil and condition.message ~= "" then
        return condition.message
      end
      return condition.reason or state or ""
    end

    -- An annotation raises no generation, so the last run's result would pass for the rerun's.
    local rerun = (obj.metadata.annotations or {})["sparkoperator.k8s.io/rerun"] or ""
    local canRerun = obj.kind == "SparkApplication" and ready.reason ~= "InvalidSpec"
    if canRerun and rerun ~= "" and rerun ~= (status.run or {}).rerunAnnotation then
      return report("Progressing", "Waiting for the operator to start the rerun")
    end

    if holding.Stalled then
      return report("Degraded", words(holding.Stalled))
    end
    -- Not Stalled, since it goes on retrying. It is Ready too, during each short life of its driver.
    if holding.CrashLooping then
      return report("Degraded", words(holding.CrashLooping))
    end
    if holding.Waiting and holding.Waiting.reason == "RestoredFromBackup" then
      return report(suspended, words(holding.Waiting))
    end
    -- A Connect server that is stopped, idle or suspended, holds up no sync wave.
    if holding.Ready and ready.reason == "Suspended" and obj.kind ~= "SparkConnect" then
      return report(suspended, words(ready))
    end
    -- Executors come and go, so they change the message and never what a sync waits on.
    local message = words(holding.Waiting or ready)
    if holding.ExecutorsWaiting then
      message = message .. ", but " .. words(holding.ExecutorsWaiting)
    end
    return report(holding.Ready and finished and "Healthy" or "Progressing", message)
  resource.customizations.health.sparkoperator.k8s.io_SparkHistoryServer: |
    local mustComplete = false
    local whenSuspended = "Suspended"
    local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
    local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
    local function report(health, message)
      return { status = health, message = message }
    end

    if obj.metadata.deletionTimestamp ~= nil then
      return report("Progressing", "Being deleted")
    end

    local status = obj.status or {}
    local application = status.applicationState or {}
    local state = application.state or status.scheduleState or status.state
    local finished = not (mustComplete and obj.kind == "SparkApplication") or state == "COMPLETED"
    -- A later wave that waits for a job's result must not pass a job that has none.
    local suspended = finished and whenSuspended or "Suspended"

    -- Kubeflow's operator writes a state and no generation.
    if status.observedGeneration == nil and state ~= nil and state ~= "" then
      local ready = finished and "Healthy" or "Progressing"
      local byState = {
        RUNNING = ready, COMPLETED = ready, Scheduled = ready, Ready = ready,
        FAILED = "Degraded", FailedValidation = "Degraded", Failed = "Degraded",
        SUSPENDED = kueueSuspends and "Progressing" or suspended,
      }
      return report(byState[state] or "Progressing", application.errorMessage or status.reason or state)
    end

    if (status.observedGeneration or -1) < 0 then
      return report("Progressing", "No operator has seen it yet; check that one watches this namespace")
    end
    if status.observedGeneration ~= obj.metadata.generation then
      return report("Progressing", "Waiting for the operator to see the new spec")
    end

    local holding, ready = {}, {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holding[condition.type] = condition
      end
      if condition.type == "Ready" then
        ready = condition
      end
    end

    local function words(condition)
      if condition.message ~= nil and condition.message ~= "" then
        return condition.message
      end
      return condition.reason or state or ""
    end

    -- An annotation raises no generation, so the last run's result would pass for the rerun's.
    local rerun = (obj.metadata.annotations or {})["sparkoperator.k8s.io/rerun"] or ""
    local canRerun = obj.kind == "SparkApplication" and ready.reason ~= "InvalidSpec"
    if canRerun and rerun ~= "" and rerun ~= (status.run or {}).rerunAnnotation then
      return report("Progressing", "Waiting for the operator to start the rerun")
    end

    if holding.Stalled then
      return report("Degraded", words(holding.Stalled))
    end
    -- Not Stalled, since it goes on retrying. It is Ready too, during each short life of its driver.
    if holding.CrashLooping then
      return report("Degraded", words(holding.CrashLooping))
    end
    if holding.Waiting and holding.Waiting.reason == "RestoredFromBackup" then
      return report(suspended, words(holding.Waiting))
    end
    -- A Connect server that is stopped, idle or suspended, holds up no sync wave.
    if holding.Ready and ready.reason == "Suspended" and obj.kind ~= "SparkConnect" then
      return report(suspended, words(ready))
    end
    -- Executors come and go, so they change the message and never what a sync waits on.
    local message = words(holding.Waiting or ready)
    if holding.ExecutorsWaiting then
      message = message .. ", but " .. words(holding.ExecutorsWaiting)
    end
    return report(holding.Ready and finished and "Healthy" or "Progressing", message)
  resource.customizations.actions.sparkoperator.k8s.io_SparkApplication: |
    discovery.lua: |
      local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
      local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
      local suspended = (obj.spec or {}).suspend == true
      local state = ((obj.status or {}).applicationState or {}).state
      local ended = state == "COMPLETED" or state == "FAILED"

      local actions = {
        suspend = { disabled = suspended or ended or kueueSuspends },
        resume = { disabled = not suspended or kueueSuspends },
      }
      if obj.kind == "SparkApplication" then
        actions["rerun"] = { disabled = suspended }
      elseif obj.kind == "ScheduledSparkApplication" then
        actions["run-now"] = { disabled = false }
      elseif obj.kind == "SparkConnect" then
        actions["wake"] = { disabled = (obj.status or {}).state ~= "Idle" }
      end
      return actions
    definitions:
    - name: rerun
      action.lua: |
        local annotation = "sparkoperator.k8s.io/rerun"
        local os = require("os")
        -- Git does not set this annotation, so self-heal leaves it. The version tells two clicks in one second apart.
        obj.metadata.annotations = obj.metadata.annotations or {}
        obj.metadata.annotations[annotation] = os.date("!%Y-%m-%dT%H:%M:%SZ") .. "/" .. (obj.metadata.resourceVersion or "")
        return obj
    - name: suspend
      action.lua: |
        local suspend = true
        local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
        local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
        -- Argo CD's command line can run an action that is greyed out.
        if kueueSuspends then
          error("Kueue sets spec.suspend of a job in its queue", 0)
        end
        obj.spec.suspend = suspend
        return obj
    - name: resume
      action.lua: |
        local suspend = false
        local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
        local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
        -- Argo CD's command line can run an action that is greyed out.
        if kueueSuspends then
          error("Kueue sets spec.suspend of a job in its queue", 0)
        end
        obj.spec.suspend = suspend
        return obj
  resource.customizations.actions.sparkoperator.k8s.io_ScheduledSparkApplication: |
    discovery.lua: |
      local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
      local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
      local suspended = (obj.spec or {}).suspend == true
      local state = ((obj.status or {}).applicationState or {}).state
      local ended = state == "COMPLETED" or state == "FAILED"

      local actions = {
        suspend = { disabled = suspended or ended or kueueSuspends },
        resume = { disabled = not suspended or kueueSuspends },
      }
      if obj.kind == "SparkApplication" then
        actions["rerun"] = { disabled = suspended }
      elseif obj.kind == "ScheduledSparkApplication" then
        actions["run-now"] = { disabled = false }
      elseif obj.kind == "SparkConnect" then
        actions["wake"] = { disabled = (obj.status or {}).state ~= "Idle" }
      end
      return actions
    definitions:
    - name: run-now
      action.lua: |
        local annotation = "sparkoperator.k8s.io/run-now"
        local os = require("os")
        -- Git does not set this annotation, so self-heal leaves it. The version tells two clicks in one second apart.
        obj.metadata.annotations = obj.metadata.annotations or {}
        obj.metadata.annotations[annotation] = os.date("!%Y-%m-%dT%H:%M:%SZ") .. "/" .. (obj.metadata.resourceVersion or "")
        return obj
    - name: suspend
      action.lua: |
        local suspend = true
        local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
        local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
        -- Argo CD's command line can run an action that is greyed out.
        if kueueSuspends then
          error("Kueue sets spec.suspend of a job in its queue", 0)
        end
        obj.spec.suspend = suspend
        return obj
    - name: resume
      action.lua: |
        local suspend = false
        local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
        local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
        -- Argo CD's command line can run an action that is greyed out.
        if kueueSuspends then
          error("Kueue sets spec.suspend of a job in its queue", 0)
        end
        obj.spec.suspend = suspend
        return obj
  resource.customizations.actions.sparkoperator.k8s.io_SparkCluster: |
    discovery.lua: |
      local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
      local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
      local suspended = (obj.spec or {}).suspend == true
      local state = ((obj.status or {}).applicationState or {}).state
      local ended = state == "COMPLETED" or state == "FAILED"

      local actions = {
        suspend = { disabled = suspended or ended or kueueSuspends },
        resume = { disabled = not suspended or kueueSuspends },
      }
      if obj.kind == "SparkApplication" then
        actions["rerun"] = { disabled = suspended }
      elseif obj.kind == "ScheduledSparkApplication" then
        actions["run-now"] = { disabled = false }
      elseif obj.kind == "SparkConnect" then
        actions["wake"] = { disabled = (obj.status or {}).state ~= "Idle" }
      end
      return actions
    definitions:
    - name: suspend
      action.lua: |
        local suspend = true
        local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
        local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
        -- Argo CD's command line can run an action that is greyed out.
        if kueueSuspends then
          error("Kueue sets spec.suspend of a job in its queue", 0)
        end
        obj.spec.suspend = suspend
        return obj
    - name: resume
      action.lua: |
        local suspend = false
        local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
        local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
        -- Argo CD's command line can run an action that is greyed out.
        if kueueSuspends then
          error("Kueue sets spec.suspend of a job in its queue", 0)
        end
        obj.spec.suspend = suspend
        return obj
  resource.customizations.actions.sparkoperator.k8s.io_SparkConnect: |
    discovery.lua: |
      local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
      local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
      local suspended = (obj.spec or {}).suspend == true
      local state = ((obj.status or {}).applicationState or {}).state
      local ended = state == "COMPLETED" or state == "FAILED"

      local actions = {
        suspend = { disabled = suspended or ended or kueueSuspends },
        resume = { disabled = not suspended or kueueSuspends },
      }
      if obj.kind == "SparkApplication" then
        actions["rerun"] = { disabled = suspended }
      elseif obj.kind == "ScheduledSparkApplication" then
        actions["run-now"] = { disabled = false }
      elseif obj.kind == "SparkConnect" then
        actions["wake"] = { disabled = (obj.status or {}).state ~= "Idle" }
      end
      return actions
    definitions:
    - name: wake
      action.lua: |
        local annotation = "sparkoperator.k8s.io/wake"
        local os = require("os")
        -- Git does not set this annotation, so self-heal leaves it. The version tells two clicks in one second apart.
        obj.metadata.annotations = obj.metadata.annotations or {}
        obj.metadata.annotations[annotation] = os.date("!%Y-%m-%dT%H:%M:%SZ") .. "/" .. (obj.metadata.resourceVersion or "")
        return obj
    - name: suspend
      action.lua: |
        local suspend = true
        local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
        local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
        -- Argo CD's command line can run an action that is greyed out.
        if kueueSuspends then
          error("Kueue sets spec.suspend of a job in its queue", 0)
        end
        obj.spec.suspend = suspend
        return obj
    - name: resume
      action.lua: |
        local suspend = false
        local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
        local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
        -- Argo CD's command line can run an action that is greyed out.
        if kueueSuspends then
          error("Kueue sets spec.suspend of a job in its queue", 0)
        end
        obj.spec.suspend = suspend
        return obj
