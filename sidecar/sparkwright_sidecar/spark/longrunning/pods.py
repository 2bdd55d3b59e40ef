"""A user's pod template, and the Spark container within it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath, Problem
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.sizes import parse_quantity
from sparkwright_sidecar.spark.templates import merge

_PLACEHOLDER = "{{SPARK_VERSION}}"


@dataclass(frozen=True)
class Template:
    path: FieldPath
    metadata: Json
    spec: Json
    """Has at least the Spark container."""
    index: int
    unused_metadata: tuple[str, ...]

    @classmethod
    def read(cls, template: Json | None, path: FieldPath, container_names: Sequence[str]) -> "Template":
        """Spark's container is the one with one of those names, else the first, else a new one."""
        spec = dict((template or {}).get("spec") or {})
        spec["containers"] = spec.get("containers") or [{"name": container_names[0]}]
        present = [each["name"] for each in spec["containers"]]
        index = next((present.index(name) for name in container_names if name in present), 0)
        metadata = {key: value for key, value in (template or {}).get("metadata", {}).items() if value}
        kept = {key: metadata.pop(key) for key in ("labels", "annotations") if key in metadata}
        return cls(path, kept, spec, index, tuple(metadata))

    @property
    def container(self) -> Json:
        container: Json = self.spec["containers"][self.index]
        return container

    @property
    def container_path(self) -> FieldPath:
        return (*self.path, "spec", "containers", self.index)

    def amount(self, resource: str, among: Sequence[str] = ("limits", "requests")) -> Fraction | None:
        """The Spark container's limit, else its request."""
        resources = self.container.get("resources") or {}
        amounts = [resources[each][resource] for each in among if resource in resources.get(each, ())]
        return parse_quantity(amounts[0]) if amounts else None

    def env(self, name: str) -> str | None:
        """A variable that the Spark container sets to plain text."""
        return next((each.get("value") for each in self.container.get("env", ()) if each["name"] == name), None)

    def pod_spec(self, *, defaults: Json, container_defaults: Json, fixed: Json, container_fixed: Json) -> Json:
        """Three layers: our defaults, the template, and what Spark cannot run without."""
        container = merge(merge(container_defaults, self.container), container_fixed)
        if "command" not in container_fixed:
            container.pop("command", None)
        container["ports"] = _with_ports(self.container.get("ports", []), container_fixed["ports"])
        if self.spec.get("hostNetwork"):
            # Otherwise it gets the node's resolver, which knows neither the master's name nor the API server's.
            defaults = {"dnsPolicy": "ClusterFirstWithHostNet", **defaults}
        # A Service called spark-master would inject SPARK_MASTER_PORT=tcp://..., which Spark parses as a number.
        spec = merge(merge({"enableServiceLinks": False, **defaults}, self.spec), fixed)
        if container.get("securityContext", {}).get("readOnlyRootFilesystem"):
            container = merge({"volumeMounts": [{"name": "sparkwright-tmp", "mountPath": "/tmp"}]}, container)
            spec = merge({"volumes": [{"name": "sparkwright-tmp", "emptyDir": {}}]}, spec)
        spec["containers"] = [container if i == self.index else each for i, each in enumerate(self.spec["containers"])]
        return spec


def _with_ports(written: list[Json], ours: list[Json]) -> list[Json]:
    """The template's entries stand, since its probes may refer to their names; and a name must be unique."""
    numbers, taken = {port["containerPort"] for port in written}, {port.get("name") for port in written}
    added = [port for port in ours if port["containerPort"] not in numbers]
    return [*written, *({"containerPort": port["containerPort"]} if port["name"] in taken else port for port in added)]


def choose_image(template: Template, *others: str | None, version: str | None) -> str | None:
    """The container's own image, else the first of the others, else the stock image of that version."""
    stock = f"apache/spark:{version}" if version else None
    image: str | None = next(filter(None, (template.container.get("image"), *others, stock)), None)
    return image.replace(_PLACEHOLDER, version) if image and version else image


def is_free_port(text: str, taken: Collection[int]) -> bool:
    is_number = text.isascii() and text.isdigit() and len(text) <= 5
    return is_number and 0 < int(text) <= 65535 and int(text) not in taken


def check_version(version: str | None) -> Iterator[Problem]:
    if version is not None and not (version and names.is_label_value(version)):
        yield Problem(("spec", "sparkVersion"), f"must be a version such as 4.0.1, not {version[:40]!r}")


def check_image(image: str | None, template: Template) -> Iterator[Problem]:
    if image is None:
        yield Problem((*template.container_path, "image"), "no image; set it here, or spec.image or spec.sparkVersion")
    elif _PLACEHOLDER in image:
        yield Problem(("spec", "sparkVersion"), f"is required, since the image has {_PLACEHOLDER} in it")
    elif image.split() != [image]:
        yield Problem((*template.container_path, "image"), f"{image[:80]!r} is no image name: it has white space")


def check_metadata(metadata: Mapping[str, Json], path: FieldPath, reserved: Collection[str] = ()) -> Iterator[Problem]:
    for field in ("labels", "annotations"):
        for key, value in (metadata.get(field) or {}).items():
            if mistake := names.label_mistake(key, value if field == "labels" else ""):
                yield Problem((*path, field, key), mistake)
            elif field == "labels" and key in reserved:
                yield Problem((*path, field, key), "is set by the operator, which wins; remove it", "warning")


def check_template(
    template: Template, reserved: Collection[str], our_volumes: Collection[str] = ()
) -> Iterator[Problem]:
    """What the API server would refuse only once there is a pod, and what we overrule."""
    yield from check_metadata(template.metadata, (*template.path, "metadata"), reserved)
    for key in template.unused_metadata:
        message = "has no effect: only labels and annotations are used; remove it"
        yield Problem((*template.path, "metadata", key), message, "warning", harmless=key in ("name", "generateName"))
    volumes = {each["name"] for each in template.spec.get("volumes", ())}
    seen = set()
    for field in ("initContainers", "containers"):
        for index, container in enumerate(template.spec.get(field, ())):
            path = (*template.path, "spec", field, index)
            if not names.is_dns_label(container["name"]):
                yield Problem((*path, "name"), f"must be {names.DNS_LABEL_RULE}")
            elif container["name"] in seen:
                yield Problem((*path, "name"), f"{container['name']!r} is used twice; give each container its own name")
            seen.add(container["name"])
            if container is not template.container and not container.get("image"):
                yield Problem((*path, "image"), "is required for a container other than Spark's; add it")
            for number, mount in enumerate(container.get("volumeMounts", ())):
                if mount["name"] not in volumes and mount["name"] not in our_volumes:
                    message = f"there is no volume {mount['name']!r}; declare it under template.spec.volumes"
                    yield Problem((*path, "volumeMounts", number, "name"), message)
            yield from _check_resources(container.get("resources") or {}, (*path, "resources"))


def check_command(template: Template) -> Iterator[Problem]:
    for field in ("command", "args"):
        if template.container.get(field):
            message = "is replaced by the command that starts Spark; remove it, and prepare things in an init container"
            yield Problem((*template.container_path, field), message, "warning")


def _check_resources(resources: Json, path: FieldPath) -> Iterator[Problem]:
    limits = resources.get("limits", {})
    for name, request in resources.get("requests", {}).items():
        if name in limits and parse_quantity(request) > parse_quantity(limits[name]):
            yield Problem((*path, "requests", name), f"{request} is above the limit, {limits[name]}; lower it")
