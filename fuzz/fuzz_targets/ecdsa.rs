#![no_main]

dissent_fuzz::target!("ecdsa", ecdsa);
