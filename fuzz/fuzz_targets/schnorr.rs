#![no_main]

dissent_fuzz::target!("schnorr", schnorr);
