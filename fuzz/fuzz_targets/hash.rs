#![no_main]

dissent_fuzz::target!("hash", hash);
