"""A glTF file's JSON and bytes, with every reference between its parts checked."""

import base64
import json
import struct
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeAlias, TypeVar
from urllib.parse import unquote, urlsplit

from engine.assets import limits
from engine.assets.files import Fault, Source, Unreachable
from engine.core import checks
from engine.core.errors import UsageError

Json: TypeAlias = dict[str, Any]
T = TypeVar("T")

GLB_HEADER, GLB_CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
FORMAT_VERSION = 2
"""Of the extras in a saved world."""
GENERATOR = "Gnomon"

_SUPPORTED = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
}
MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
"""What Python raises when JSON lacks a field or holds the wrong kind of value."""

modest = checks.number(-limits.MAGNITUDE, limits.MAGNITUDE)
"""JSON holds numbers far greater than a GPU's floats do."""


def malformed(where: str, error: Exception) -> Fault:
    if isinstance(error, KeyError):
        return Fault(f"{where} lacks its {error}")
    return Fault(f"{where}: {error}" if isinstance(error, UsageError) else f"{where} is malformed ({error})")


def extension(entry: Json, name: str) -> Any:
    return entry["extensions"].get(name) if "extensions" in entry else None


def extras(entry: Json) -> Json:
    """glTF lets them be any value, but only an object holds settings."""
    found = entry.get("extras")
    return found if isinstance(found, dict) else {}


def natural(entry: Json, field: str, default: int | None = None) -> int:
    """A count, a length or an offset."""
    value = entry[field] if default is None else entry.get(field, default)
    if type(value) not in (int, float) or value < 0 or value % 1:
        raise UsageError(f"its {field} must be a whole number of at least 0, not {value!r:.40}")
    return int(value)


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.decoded: dict[Any, Any] = {}
        """Whatever has been made from the file so far, so that all who use a thing share it."""
        data = source.read()
        text, self.binary = _chunks(memoryview(data)) if data[:4] == b"glTF" else (data, None)
        try:
            self.json: Json = json.loads(text, parse_constant=_refuse_constant)
        except (ValueError, RecursionError) as error:
            raise Fault(f"it is cut short, or is not glTF ({error})") from None
        if not isinstance(self.json, dict) or "asset" not in self.json:
            raise Fault("it is JSON, but not glTF: it has no 'asset'")

    def check_version(self) -> bool:
        """Refuse what cannot be read rightly, and return whether the file is a saved world."""
        asset = self.json["asset"]
        if not str(asset["version"]).startswith("2"):
            raise Fault(f"it is glTF {asset['version']}", "export it as glTF 2.0")
        for name in self.json.get("extensionsRequired", ()):
            if name in _SUPPORTED:
                continue
            if name.split("_")[1:2] != ["materials"]:
                raise Fault(f"it requires the extension {name}, which is not supported", "export it without that")
            self.source.warn(f"{name} is not supported, so its materials are drawn without it")
        saved = extras(asset).get("gnomon")
        if saved is not None and natural(saved, "version") > FORMAT_VERSION:
            raise Fault(f"it was saved in format {saved['version']}, newer than {FORMAT_VERSION}", "upgrade Gnomon")
        return saved is not None

    @cached_property
    def is_as_saved(self) -> bool:
        """Whether it is a saved world that no other tool has rewritten. Tools keep some extras, but renumber all."""
        asset, channels = self.json["asset"], (clip["channels"] for clip in self.table("animations"))
        is_ours = "gnomon" in extras(asset) and asset.get("generator") == GENERATOR
        return is_ours and all("target" in extras(channel) for own in channels for channel in own)

    def own(self, entry: Json) -> Json:
        """What a saved world holds there beyond glTF."""
        found: Json = extras(entry).get("gnomon", {}) if self.is_as_saved else {}
        return found

    def table(self, kind: str) -> list[Json]:
        holder = (extension(self.json, "KHR_lights_punctual") or {}) if kind == "lights" else self.json
        if not isinstance(entries := holder.get(kind, []), list):
            raise Fault(f"its {kind} are not a list")
        return entries

    def entry(self, kind: str, index: Any) -> Json:
        entries = self.table(kind)
        if type(index) is not int or not 0 <= index < len(entries):
            raise Fault(f"it refers to {kind}[{index!r:.40}], but has {len(entries)} {kind}")
        if not isinstance(entries[index], dict):
            raise Fault(f"{kind}[{index}] is not an object")
        return entries[index]

    def fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(unquote(uri.partition(",")[2]))
        if len(urlsplit(uri).scheme) > 1:  # One letter is a Windows drive.
            raise Unreachable(f"{uri!r:.100} is a URL, and is never fetched", "put the file beside the model")
        return self.source.beside(unquote(uri))


def reads(kind: str) -> Callable[[Callable[[Document, Json], T]], Callable[[Document, Any], T]]:
    """Turn a function of an entry of the table `kind` into one of its index, which runs once and names it in faults."""

    def decorate(decode: Callable[[Document, Json], T]) -> Callable[[Document, Any], T]:
        @wraps(decode)
        def read(document: Document, index: Any) -> T:
            if type(index) is not int or (decode, index) not in document.decoded:
                entry = document.entry(kind, index)
                try:
                    document.decoded[decode, index] = decode(document, entry)
                except MALFORMED as error:
                    raise malformed(f"{kind}[{index}]", error) from None
            result: T = document.decoded[decode, index]
            return result

        return read

    return decorate


@reads("buffers")
def _buffer(document: Document, buffer: Json) -> memoryview:
    embedded = None if "uri" in buffer else document.binary
    data = memoryview(document.fetch(buffer["uri"])) if embedded is None else embedded
    if len(data) < natural(buffer, "byteLength"):
        raise UsageError(f"it is cut short, at {len(data):,} of its {buffer['byteLength']:,} bytes")
    return data


@reads("bufferViews")
def buffer_view(document: Document, view: Json) -> tuple[memoryview, int]:
    """Its bytes and its stride, which is 0 if they are tightly packed."""
    stride = natural(view, "byteStride", 0)
    if packed := extension(view, "EXT_meshopt_compression") or extension(view, "KHR_meshopt_compression"):
        return _unpack_meshopt(document, packed), stride
    return _span(document, view), stride


def _span(document: Document, view: Json) -> memoryview:
    data, start = _buffer(document, view["buffer"]), natural(view, "byteOffset", 0)
    if (end := start + natural(view, "byteLength")) > len(data):
        raise UsageError(f"it runs to byte {end:,} of a buffer of {len(data):,}")
    return data[start:end]


def _unpack_meshopt(document: Document, packed: Json) -> memoryview:
    import meshopt

    data, count, stride = bytes(_span(document, packed)), natural(packed, "count"), natural(packed, "byteStride")
    document.source.spend(count * stride)
    try:
        rows = meshopt.decode_gltf_buffer(data, count, stride, packed["mode"], packed.get("filter", "NONE"))
    except (ValueError, RuntimeError) as error:
        raise UsageError(f"its meshopt data is damaged ({error})") from None
    return memoryview(rows.tobytes())


def _refuse_constant(name: str) -> None:
    raise Fault(f"it holds {name} in place of a number")


def _chunks(data: memoryview) -> tuple[bytes, memoryview | None]:
    if len(data) < GLB_HEADER.size:
        raise Fault("it is cut short, within its header", "copy or export it again")
    _, version, size = GLB_HEADER.unpack_from(data)
    if version != 2:
        raise Fault(f"it is binary glTF {version}", "export it as glTF 2.0")
    if size > len(data):
        raise Fault(f"it is cut short, at {len(data):,} of its {size:,} bytes", "copy or export it again")
    chunks: dict[bytes, memoryview] = {}
    start = GLB_HEADER.size
    for _ in range(2):  # Any after the JSON and the binary chunk are for extensions.
        if start + GLB_CHUNK.size <= size:
            length, kind = GLB_CHUNK.unpack_from(data, start)
            start += GLB_CHUNK.size + length
            if start > size:
                raise Fault(f"a chunk runs to byte {start:,} of its {size:,}")
            chunks[kind] = data[start - length : start]
    if b"JSON" not in chunks:
        raise Fault("it has no JSON chunk")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")
