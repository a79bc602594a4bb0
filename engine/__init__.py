"""Gnomon: an ECS engine for small 3D games, whose shadows are right with no tuning."""

from engine.app import App
from engine.assets.material import Material, Texture
from engine.components.camera import Camera
from engine.components.deformers import Morph, Skin
from engine.components.graphics import AmbientOcclusion, Fog, Graphics, Savings, Sky
from engine.components.light_source import LightSource
from engine.components.model import Model
from engine.components.name import Name
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.components.transform import Transform
from engine.core.errors import GnomonError, GnomonWarning, GraphicsError, LoadError, NoDisplayError, UsageError
from engine.geometry.mesh import Mesh
from engine.shadows.settings import PRESETS, ShadowMaps, ShadowVolumes, TracedShadows, preset_name

__all__ = [
    "PRESETS",
    "AmbientOcclusion",
    "App",
    "Camera",
    "Fog",
    "GnomonError",
    "GnomonWarning",
    "Graphics",
    "GraphicsError",
    "LightSource",
    "LoadError",
    "Material",
    "Mesh",
    "Model",
    "Morph",
    "Name",
    "NoDisplayError",
    "ProxyMesh",
    "Savings",
    "ShadowCaster",
    "ShadowMaps",
    "ShadowVolumes",
    "Skin",
    "Sky",
    "Texture",
    "TracedShadows",
    "Transform",
    "UsageError",
    "preset_name",
]
