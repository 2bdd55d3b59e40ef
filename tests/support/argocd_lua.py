"""Runs a script as Argo CD does, in Lua 5.1 with no more than the real one was recorded to offer."""

from lupa import lua51

from tests.support.recordings import recorded

# A health check whose message lists what a script can use.
INVENTORY = """
local names = {}
local function add(name, value)
  table.insert(names, name)
  if type(value) == "table" and name ~= "_G" and name ~= "obj" then
    for member in pairs(value) do table.insert(names, name .. "." .. member) end
  end
end
for name, value in pairs(_G) do add(name, value) end
for _, library in ipairs({ "coroutine", "debug", "io", "math", "os", "string", "table" }) do
  local found, value = pcall(require, library)
  if found then add("require:" .. library, value) end
end
if pcall(function() return ("a"):len() end) then add("string-methods") end
table.sort(names)
return { status = "Healthy", message = table.concat(names, " ") }
"""

_SANDBOX = """
local script, obj, inventory = ...
local globals, modules, has_string_methods = {}, {}, false
for required, name, member in inventory:gsub("require:", "+"):gmatch("(%+?)([^ .]+)%.?([^ ]*)") do
  local into, real = required == "" and globals or modules, _G[name]
  if name == "string-methods" then
    has_string_methods = true
  elseif member == "" then
    into[name] = type(real) == "table" and {} or real
  elseif real then
    into[name][member] = real[member]
  end
end
globals._G, globals.obj = globals, obj
globals.require = function(name) return modules[name] or error("module " .. name .. " not found") end
if not has_string_methods then getmetatable("").__index = nil end
return setfenv(assert(loadstring(script)), globals)()
"""


def run_lua(script, obj):
    lua = lua51.LuaRuntime(register_eval=False, register_builtins=False)
    inventory = " ".join(recorded("argocd-lua")["inventory"])
    return _from_lua(lua.execute(_SANDBOX, script, lua.table_from(_without_nulls(obj), recursive=True), inventory), obj)


def _without_nulls(value):
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value


def _from_lua(value, original=None):
    """Lua has one empty table. Argo CD, too, tells a list from a mapping by what was there before."""
    if lua51.lua_type(value) != "table":
        return value
    if isinstance(original, list):
        return [_from_lua(inner, before) for inner, before in zip(value.values(), original, strict=True)]
    return {key: _from_lua(inner, (original or {}).get(key)) for key, inner in value.items()}
