#![no_main]

dissent_fuzz::target!("ed25519", ed25519);
