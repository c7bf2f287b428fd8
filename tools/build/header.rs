//! Writes `renderer/layouts.rs` as GLSL, by giving its one macro another meaning.

macro_rules! layouts {
    (
        $($(#[doc = $const_doc:literal])* const $constant:ident: $const_type:ty = $value:literal;)*
        ---
        $($(#[doc = $doc:literal])* struct $name:ident {
            $($(#[doc = $field_doc:literal])* $field:ident: $type:ty,)*
        })*
    ) => {
        pub fn glsl() -> String {
            let mut text = String::from("// Generated from renderer/layouts.rs.\n");
            $(
                $(text += &format!("//{}\n", $const_doc);)*
                let constant = declare(stringify!($const_type), stringify!($constant));
                text += &format!("const {constant} = {};\n", stringify!($value));
            )*
            $(
                $(text += &format!("//{}\n", $doc);)*
                text += &format!("struct {} {{\n", stringify!($name));
                $(
                    $(text += &format!("    //{}\n", $field_doc);)*
                    text += &format!("    {};\n", declare(stringify!($type), stringify!($field)));
                )*
                text += "};\n";
            )*
            text
        }
    };
}

include!("../../renderer/layouts.rs");

fn declare(rust_type: &str, name: &str) -> String {
    if let Some((element, length)) = rust_type.trim_matches(['[', ']']).split_once(';') {
        return format!("{}[{}]", declare(element, name), length.trim());
    }
    match rust_type {
        "u32" | "usize" => format!("uint {name}"),
        "f32" => format!("float {name}"),
        glam if glam.ends_with(['2', '3', '4']) => format!("{} {name}", glam.to_lowercase()),
        structure => format!("{structure} {name}"),
    }
}
