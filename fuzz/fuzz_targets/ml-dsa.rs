#![no_main]

dissent_fuzz::target!("ml-dsa", ml_dsa);
