"""Gnomon: an ECS engine for small 3D games, whose shadows are right with no tuning."""

from engine.app import App
from engine.assets.clips import Clip, Track
from engine.assets.material import Material, RenderTexture, Texture
from engine.assets.panorama import Panorama
from engine.components.agent import Agent
from engine.components.animator import AnimationEvent, Animator
from engine.components.animator_layers import AnimationLayer
from engine.components.body import Body, Character, Collided, Entered, Exited, Hit, Separated
from engine.components.camera import Camera
from engine.components.camera_rigs import FirstPersonCamera, FlyCamera, FollowCamera, OrbitCamera
from engine.components.collider import Collider
from engine.components.control_names import CONTROLS
from engine.components.daylight import sunlight_color
from engine.components.deformers import Morph, Skin
from engine.components.graphics import VIEWS, AmbientOcclusion, Fog, Graphics, Savings, Sky, View
from engine.components.input import Controls, Input
from engine.components.joints import BallJoint, HingeJoint, SliderJoint, SpringJoint
from engine.components.layers import Layers
from engine.components.light_source import LightSource
from engine.components.model import Model
from engine.components.name import Name
from engine.components.particles import Particles
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.components.techniques import PRESETS, ShadowMaps, ShadowVolumes, Technique, TracedShadows, preset_name
from engine.components.theme import Theme
from engine.components.transform import Transform
from engine.components.widget_controls import Binding, Button, Choice, Control, Slider, TextField, Toggle
from engine.components.widget_groups import Column, Grid, Group, Menu, Row, ScrollList
from engine.components.widgets import Area, Bar, Image, Panel, Text, Widget
from engine.core.errors import GnomonError, GnomonWarning, GraphicsError, LoadError, NoDisplayError, UsageError
from engine.geometry.mesh import Mesh
from engine.gpu.device import Device
from engine.gpu.objects import Framebuffer
from engine.gpu.program import Program, Shader
from engine.gpu.state import Blend, RenderState
from engine.levels.loading import load_level
from engine.play.audio.mixer import Audio, Voice
from engine.play.audio.sound import Sound
from engine.play.bulk import Transforms
from engine.play.clock import Clock
from engine.play.lighting import Lighting
from engine.play.navigation.navigation import Navigation
from engine.play.physics.physics import Physics
from engine.play.schedule import Timer
from engine.play.tweens import Tween
from engine.render.frame import Frame
from engine.render.records import (
    DepthPrepass,
    DrawLists,
    FinalColor,
    GBuffer,
    LinearLight,
    PosedVertices,
    SceneColor,
    VisibleSet,
)
from engine.render.renderer import Renderer
from engine.render.systems import RenderSystem, RenderSystems
from engine.shadows.maps.records import ShadowAtlas
from engine.shadows.masks import SoftMasks, StencilMasks
from engine.shadows.sky.records import SkyShadows
from engine.shadows.volumes.records import ExtrudedVolumes, Silhouettes
from engine.systems.render.batching import BatchingSystem
from engine.systems.render.culling import CullingSystem
from engine.systems.render.debug_views import DebugViewSystem
from engine.systems.render.opaque import OpaqueSystem
from engine.systems.render.penumbra import PenumbraSystem
from engine.systems.render.post_effect import PostEffect
from engine.systems.render.post_process import PostProcessSystem
from engine.systems.render.prepass import PrepassSystem
from engine.systems.render.resolve import ResolveSystem
from engine.systems.render.shafts import NearShaftSystem, ShaftSystem
from engine.systems.render.skinning import SkinningSystem
from engine.systems.render.sky_shadow import SkyShadowSystem
from engine.systems.render.ssao import SSAOSystem
from engine.systems.render.traced_shadow import TracedShadowSystem
from engine.systems.render.transparency import TransparencySystem
from engine.systems.shadow_map import ShadowMapSystem
from engine.systems.silhouette import SilhouetteSystem
from engine.systems.simulation.animation import AnimationSystem
from engine.systems.simulation.particles import ParticleSystem
from engine.systems.stencil_pass import StencilPassSystem
from engine.systems.volume_extrusion import VolumeExtrusionSystem

__all__ = [
    "CONTROLS",
    "PRESETS",
    "VIEWS",
    "Agent",
    "AmbientOcclusion",
    "AnimationEvent",
    "AnimationLayer",
    "AnimationSystem",
    "Animator",
    "App",
    "Area",
    "Audio",
    "BallJoint",
    "Bar",
    "BatchingSystem",
    "Binding",
    "Blend",
    "Body",
    "Button",
    "Camera",
    "Character",
    "Choice",
    "Clip",
    "Clock",
    "Collided",
    "Collider",
    "Column",
    "Control",
    "Controls",
    "CullingSystem",
    "DebugViewSystem",
    "DepthPrepass",
    "Device",
    "DrawLists",
    "Entered",
    "Exited",
    "ExtrudedVolumes",
    "FinalColor",
    "FirstPersonCamera",
    "FlyCamera",
    "Fog",
    "FollowCamera",
    "Frame",
    "Framebuffer",
    "GBuffer",
    "GnomonError",
    "GnomonWarning",
    "Graphics",
    "GraphicsError",
    "Grid",
    "Group",
    "HingeJoint",
    "Hit",
    "Image",
    "Input",
    "Layers",
    "LightSource",
    "Lighting",
    "LinearLight",
    "LoadError",
    "Material",
    "Menu",
    "Mesh",
    "Model",
    "Morph",
    "Name",
    "Navigation",
    "NearShaftSystem",
    "NoDisplayError",
    "OpaqueSystem",
    "OrbitCamera",
    "Panel",
    "Panorama",
    "ParticleSystem",
    "Particles",
    "PenumbraSystem",
    "Physics",
    "PosedVertices",
    "PostEffect",
    "PostProcessSystem",
    "PrepassSystem",
    "Program",
    "ProxyMesh",
    "RenderState",
    "RenderSystem",
    "RenderSystems",
    "RenderTexture",
    "Renderer",
    "ResolveSystem",
    "Row",
    "SSAOSystem",
    "Savings",
    "SceneColor",
    "ScrollList",
    "Separated",
    "Shader",
    "ShadowAtlas",
    "ShadowCaster",
    "ShadowMapSystem",
    "ShadowMaps",
    "ShadowVolumes",
    "ShaftSystem",
    "SilhouetteSystem",
    "Silhouettes",
    "Skin",
    "SkinningSystem",
    "Sky",
    "SkyShadowSystem",
    "SkyShadows",
    "Slider",
    "SliderJoint",
    "SoftMasks",
    "Sound",
    "SpringJoint",
    "StencilMasks",
    "StencilPassSystem",
    "Technique",
    "Text",
    "TextField",
    "Texture",
    "Theme",
    "Timer",
    "Toggle",
    "TracedShadowSystem",
    "TracedShadows",
    "Track",
    "Transform",
    "Transforms",
    "TransparencySystem",
    "Tween",
    "UsageError",
    "View",
    "VisibleSet",
    "Voice",
    "VolumeExtrusionSystem",
    "Widget",
    "load_level",
    "preset_name",
    "sunlight_color",
]
