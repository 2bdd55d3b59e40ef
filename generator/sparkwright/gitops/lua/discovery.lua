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
