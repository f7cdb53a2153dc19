#![no_main]

dissent_fuzz::target!("musig2", musig2);
