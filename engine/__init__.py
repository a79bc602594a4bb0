"""Gnomon: an ECS engine for small 3D games, whose shadows are right with no tuning."""

from importlib import import_module
from typing import TYPE_CHECKING

from engine.app import App
from engine.assets.clips import Clip, Track
from engine.assets.material import Material, Texture
from engine.components.animator import Animator
from engine.components.body import Body, Character, Collided, Entered, Exited, Hit, Separated
from engine.components.camera import Camera
from engine.components.camera_rigs import FirstPersonCamera, FlyCamera, FollowCamera, OrbitCamera
from engine.components.collider import Collider
from engine.components.deformers import Morph, Skin
from engine.components.graphics import VIEWS, AmbientOcclusion, Fog, Graphics, Savings, Sky, View
from engine.components.input import CONTROLS, Input
from engine.components.light_source import LightSource
from engine.components.model import Model
from engine.components.name import Name
from engine.components.particles import Particles
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.components.techniques import PRESETS, ShadowMaps, ShadowVolumes, Technique, TracedShadows, preset_name
from engine.components.transform import Transform
from engine.components.widgets import Bar, Button, Image, Menu, Panel, Text, Widget
from engine.core.errors import GnomonError, GnomonWarning, GraphicsError, LoadError, NoDisplayError, UsageError
from engine.geometry.mesh import Mesh
from engine.play.audio.mixer import Audio, Voice
from engine.play.audio.sound import Sound
from engine.play.bulk import Transforms
from engine.play.clock import Clock
from engine.play.lighting import Lighting
from engine.play.physics.physics import Physics
from engine.play.schedule import Timer
from engine.play.tweens import Tween

# These import OpenGL, so they wait until they are asked for, and `import *` leaves them out.
_DRAWING_SYSTEMS = {
    "SilhouetteSystem": "engine.systems.silhouette",
    "VolumeExtrusionSystem": "engine.systems.volume_extrusion",
    "StencilPassSystem": "engine.systems.stencil_pass",
    "ShadowMapSystem": "engine.systems.shadow_map",
}

if TYPE_CHECKING:
    from engine.systems.shadow_map import ShadowMapSystem as ShadowMapSystem
    from engine.systems.silhouette import SilhouetteSystem as SilhouetteSystem
    from engine.systems.stencil_pass import StencilPassSystem as StencilPassSystem
    from engine.systems.volume_extrusion import VolumeExtrusionSystem as VolumeExtrusionSystem
else:

    def __getattr__(name: str) -> type:
        if name not in _DRAWING_SYSTEMS:
            raise AttributeError(f"module 'engine' has no attribute {name!r}")
        return getattr(import_module(_DRAWING_SYSTEMS[name]), name)


__all__ = [
    "CONTROLS",
    "PRESETS",
    "VIEWS",
    "AmbientOcclusion",
    "Animator",
    "App",
    "Audio",
    "Bar",
    "Body",
    "Button",
    "Camera",
    "Character",
    "Clip",
    "Clock",
    "Collided",
    "Collider",
    "Entered",
    "Exited",
    "FirstPersonCamera",
    "FlyCamera",
    "Fog",
    "FollowCamera",
    "GnomonError",
    "GnomonWarning",
    "Graphics",
    "GraphicsError",
    "Hit",
    "Image",
    "Input",
    "LightSource",
    "Lighting",
    "LoadError",
    "Material",
    "Menu",
    "Mesh",
    "Model",
    "Morph",
    "Name",
    "NoDisplayError",
    "OrbitCamera",
    "Panel",
    "Particles",
    "Physics",
    "ProxyMesh",
    "Savings",
    "Separated",
    "ShadowCaster",
    "ShadowMaps",
    "ShadowVolumes",
    "Skin",
    "Sky",
    "Sound",
    "Technique",
    "Text",
    "Texture",
    "Timer",
    "TracedShadows",
    "Track",
    "Transform",
    "Transforms",
    "Tween",
    "UsageError",
    "View",
    "Voice",
    "Widget",
    "preset_name",
]
