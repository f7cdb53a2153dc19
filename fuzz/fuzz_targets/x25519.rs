#![no_main]

dissent_fuzz::target!("x25519", x25519);
