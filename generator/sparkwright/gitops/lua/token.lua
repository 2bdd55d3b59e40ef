local os = require("os")
-- Git does not set this annotation, so self-heal leaves it. The version tells two clicks in one second apart.
obj.metadata.annotations = obj.metadata.annotations or {}
obj.metadata.annotations[annotation] = os.date("!%Y-%m-%dT%H:%M:%SZ") .. "/" .. (obj.metadata.resourceVersion or "")
return obj
