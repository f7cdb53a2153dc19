//! Peers: subjects in other languages, and users' own programs. Each runs as a worker that we talk to.

mod connection;
mod declaration;
mod program;
mod wire;

pub use connection::PeerConnection;
pub(crate) use declaration::PEERS;
pub use declaration::PeerDeclaration;
pub use program::Program;
