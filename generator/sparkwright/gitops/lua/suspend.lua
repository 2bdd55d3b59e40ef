-- Argo CD's command line can run an action that is greyed out.
if kueueSuspends then
  error("Kueue sets spec.suspend of a job in its queue", 0)
end
obj.spec.suspend = suspend
return obj
