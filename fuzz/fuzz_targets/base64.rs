#![no_main]

dissent_fuzz::target!("base64", base64);
