//! The functions of the C library and of Windows that give a power.

use dissent_results::Power;

use super::table::{Entry, Takes};

#[rustfmt::skip]
const SYMBOLS: &[(Power, Takes, &[&str])] = &[
    (Power::Network, Takes::Other, &[
        "socket", "socket_with", "connect", "bind", "listen", "accept", "accept4", "sendto", "getaddrinfo",
        "gethostbyname", "res_query", "curl_easy_init", "WSAStartup", "WSASocket", "WSAConnect", "GetAddrInfo",
        "InternetOpen", "InternetOpenUrl", "InternetConnect", "WinHttpOpen", "WinHttpConnect",
        "URLDownloadToFile", "DnsQuery",
    ]),
    (Power::Process, Takes::Program, &[
        "system", "wsystem", "popen", "wpopen", "execl", "execle", "execlp", "execv", "execve", "execvp",
        "execvpe", "WinExec", "CreateProcess",
    ]),
    (Power::Process, Takes::Other, &[
        "fork", "vfork", "forkpty", "daemon", "fexecve", "execveat", "posix_spawn", "posix_spawnp", "spawnl",
        "spawnv", "spawnvp", "ptrace", "CreateProcessAsUser", "CreateProcessWithToken", "ShellExecute",
        "ShellExecuteEx", "CreateRemoteThread", "WriteProcessMemory", "NtCreateUserProcess",
    ]),
    (Power::File, Takes::PathToWrite, &[
        "open", "wopen", "fopen", "wfopen", "freopen", "creat", "opendir", "unlink", "remove", "rename", "mkdir",
        "rmdir", "chmod", "chown", "truncate", "symlink", "link", "readlink", "mkstemp", "mkfifo", "CreateFile",
        "CreateFile2", "DeleteFile", "CopyFile", "MoveFile", "MoveFileEx", "CreateDirectory", "FindFirstFile",
    ]),
    (Power::File, Takes::Other, &[
        "openat", "openat2", "unlinkat", "renameat", "mkdirat", "fchmodat", "symlinkat", "linkat", "NtCreateFile",
        "NtOpenFile", "RegOpenKey", "RegOpenKeyEx", "RegCreateKeyEx", "RegSetValueEx", "RegGetValue",
    ]),
    (Power::Environment, Takes::Variable, &[
        "getenv", "wgetenv", "secure_getenv", "setenv", "putenv", "GetEnvironmentVariable",
    ]),
    (Power::Environment, Takes::Other, &["environ", "NSGetEnviron", "GetEnvironmentStrings"]),
    (Power::SystemCall, Takes::Other, &["syscall"]),
    // These reach any function, by a name that may be made up at run time.
    (Power::Unread, Takes::Other, &[
        "dlopen", "dlsym", "dlvsym", "LoadLibrary", "LoadLibraryEx", "GetProcAddress",
    ]),
];

/// To export one of these is to be run by the loader.
pub const STARTERS: [&str; 4] = ["__libc_start_main", "_init", "DllMain", "__gmon_start__"];

/// The sections whose functions run before `main`, or after it, on Linux, macOS and Windows.
const START_SECTIONS: [&str; 10] = [
    ".init",
    ".preinit_array",
    ".ctors",
    ".fini",
    ".dtors",
    ".CRT$X",
    "__mod_init_func",
    "__mod_term_func",
    "__init_offsets",
    "__interpose",
];

/// It knows the spellings that platforms add, as in `_open`, `open64`, `fopen$UNIX2003` and `CreateFileW`.
pub fn symbol(name: &str) -> Option<Entry> {
    let bare = name.trim_start_matches(['_', '\u{1}']).split(['$', '@', '\0']).next()?;
    let bare = bare.strip_prefix("libc_").unwrap_or(bare);
    let spellings = [Some(bare), bare.strip_suffix("64"), bare.strip_suffix(['A', 'W'])];
    spellings.into_iter().flatten().find_map(|spelling| {
        SYMBOLS.iter().find_map(|&(power, takes, names)| {
            names.iter().find(|name| **name == spelling).map(|&path| Entry { path, power, takes })
        })
    })
}

pub fn is_start_section(text: &str) -> bool {
    START_SECTIONS.iter().any(|section| text.contains(section))
}

/// Whether some assembly enters the kernel.
pub fn enters_kernel(assembly: &str) -> bool {
    let assembly = assembly.to_lowercase();
    let words: Vec<&str> = words_of(&assembly).collect();
    words.iter().any(|word| ["syscall", "sysenter", "svc", "swi", "ecall"].contains(word))
        || words.windows(2).any(|pair| {
            matches!(pair, ["int", "0x80" | "80h" | "128" | "0x2e"] | ["0x0f" | "0xf", "0x05" | "0x5"])
        })
}

/// The runs of letters, digits and `_`.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
