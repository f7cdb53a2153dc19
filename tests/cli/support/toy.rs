//! The fixture crate `toy64`, and the faults planted in it.

use super::{ADAPTED, Folder, Run};

impl Folder {
    /// Two sound copies of the crate, `old` and `new`, and an adapter for it.
    pub fn with_toy() -> Self {
        let folder = Folder::new();
        folder.copy("toy64", "old");
        folder.copy("toy64", "new");
        folder.declare_toy();
        folder.append("dissent.toml", "path = \"old\"\n");
        folder
    }

    /// The adapter alone, for the crate as the project has it.
    pub fn declare_toy(&self) {
        self.copy("toy64.rs", "dissent/toy64.rs");
        let adapter = "name = \"toy64\"\nfile = \"dissent/toy64.rs\"\nprimitive = \"base64\"\n";
        self.write("dissent.toml", format!("format = 1\n\n[[adapter]]\n{adapter}"));
    }

    /// Copies a file of `faults/` over one of the hooks of `new`.
    pub fn plant(&self, fault: &str, hook: &str) {
        self.copy(&format!("faults/{fault}.rs"), &format!("new/src/{hook}.rs"));
    }

    #[track_caller]
    pub fn fuzz_toy(&self, arguments: &str) -> Run {
        self.dissent(&format!("fuzz base64 --subject toy64@path:new {arguments}"))
    }

    #[track_caller]
    pub fn audit_toy(&self, arguments: &str) -> Run {
        self.dissent(&format!("audit toy64 path:old path:new {ADAPTED} {arguments}"))
    }

    /// How reports name the copy in `side`.
    pub fn toy(&self, side: &str) -> String {
        format!("toy64@path:{}", self.path(side).display())
    }
}
