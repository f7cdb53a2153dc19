#![no_main]

dissent_fuzz::target!("ecdh", ecdh);
