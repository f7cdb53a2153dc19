#![no_main]

dissent_fuzz::target!("aead", aead);
