//! The compiled shaders, the bindings that they name, and the structs that they share with Rust.

use ash::vk::DescriptorType;
use glam::{Mat3, UVec2, UVec3, Vec2, Vec3};

use crate::gpu::{Binding, Shader};

// glam's own are aligned to 16 bytes, which would need padding.
type Vec4 = [f32; 4];
type Mat4 = [f32; 16];

macro_rules! layouts {
    (
        $($(#[doc = $const_doc:literal])* const $constant:ident: $const_type:ty = $value:literal;)*
        ---
        $($(#[doc = $doc:literal])* struct $name:ident {
            $($(#[doc = $field_doc:literal])* $field:ident: $type:ty,)*
        })*
    ) => {
        $($(#[doc = $const_doc])* pub const $constant: $const_type = $value;)*
        $(
            $(#[doc = $doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name {
                $($(#[doc = $field_doc])* pub $field: $type,)*
            }
        )*
    };
}

include!("layouts.rs");
include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
