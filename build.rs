//! Compiles `shaders/` to SPIR-V and tells the library what each shader binds.

extern crate antumbra_shaderc_link as _;

#[path = "tools/build/compile.rs"]
mod compile;
#[path = "tools/build/describe.rs"]
mod describe;
#[path = "tools/build/header.rs"]
mod header;
#[path = "tools/build/reflect.rs"]
mod reflect;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write as _;
use std::path::PathBuf;
use std::{env, fs};

use compile::{Glsl, HEADER, stage_of};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=shaders");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let header = header::glsl();
    fs::write(out.join(HEADER), &header)?;

    let mut includes = format!("&[({HEADER:?}, {header:?}),\n");
    for path in files_in("shaders/include")? {
        writeln!(includes, "({:?}, {:?}),", path.file_name().unwrap_or_default(), fs::read_to_string(&path)?)?;
    }
    fs::write(out.join("includes.rs"), includes + "]")?;

    let glsl = Glsl { read: &|path| fs::read_to_string(path), header: &header, keeps_source: false };
    let (mut rust, mut sources, mut slots) = (String::new(), String::from("&[\n"), BTreeMap::new());
    for path in files_in("shaders")?.into_iter().filter(|path| stage_of(path).is_some()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let spirv = glsl.compile(&path).unwrap_or_else(|error| panic!("{error}"));
        fs::write(out.join(format!("{name}.spv")), Vec::from_iter(spirv.iter().flat_map(|word| word.to_le_bytes())))?;
        rust += &describe::shader(&name, &spirv, &mut slots).map_err(|error| format!("{name}: {error}"))?;
        writeln!(sources, "(&crate::shaders::{}, {:?}),", describe::constant_name(&name), fs::read_to_string(&path)?)?;
    }
    fs::write(out.join("sources.rs"), sources + "]")?;
    rust += "pub mod slot {\n";
    for (name, binding) in slots {
        writeln!(rust, "    pub const {name}: u32 = {binding};")?;
    }
    Ok(fs::write(out.join("shaders.rs"), rust + "}\n")?)
}

fn files_in(folder: &str) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
