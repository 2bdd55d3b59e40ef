local queue = (obj.metadata.labels or {})["kueue.x-k8s.io/queue-name"] or ""
local kueueSuspends = obj.kind == "SparkApplication" and queue ~= ""
