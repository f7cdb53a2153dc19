#![no_main]

dissent_fuzz::target!("poseidon", poseidon);
