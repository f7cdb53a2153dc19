#![no_main]

dissent_fuzz::target!("hkdf", hash);
