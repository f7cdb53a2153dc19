//! The system of a WebAssembly module. `wasm.js` is the other side.

mod host {
    #[link(wasm_import_module = "dissent")]
    unsafe extern "C" {
        #[link_name = "read_input"]
        pub fn read(address: *mut u8, length: usize) -> isize;
        #[link_name = "write_output"]
        pub fn write(address: *const u8, length: usize) -> isize;
        #[link_name = "end"]
        pub safe fn exit() -> !;
    }
}

pub use host::exit;

#[unsafe(no_mangle)]
extern "C" fn dissent_serve() -> ! {
    crate::serve::serve()
}

pub fn read(buffer: &mut [u8]) -> isize {
    // SAFETY: the host writes only within the buffer.
    unsafe { host::read(buffer.as_mut_ptr(), buffer.len()) }
}

pub fn write(bytes: &[u8]) -> isize {
    // SAFETY: the host only reads the bytes.
    unsafe { host::write(bytes.as_ptr(), bytes.len()) }
}
