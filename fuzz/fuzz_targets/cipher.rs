#![no_main]

dissent_fuzz::target!("cipher", cipher);
