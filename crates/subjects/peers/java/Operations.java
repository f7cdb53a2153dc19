import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.security.spec.XECPrivateKeySpec;
import java.security.spec.XECPublicKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The operations, each under its name and fields as the greeting lists them. */
final class Operations {
    private static final String ED25519 = "300506032b6570";
    private static final String X25519 = "300506032b656e";
    private static final String P256 = "301306072a8648ce3d020106082a8648ce3d030107";

    private Operations() {}

    static Map<String, Worker.Call> offered(String primitive, String mode) {
        String bits = primitive.substring(primitive.length() - 3);
        return switch (primitive) {
            case "base64" -> mode.equals("mime")
                ? Map.of("decode:text", f -> Base64.getMimeDecoder().decode(f.bytes(0)))
                : Map.of("encode:data,alphabet,padding", Operations::encode, "decode:text,alphabet", Operations::decode);
            case "ed25519" -> Map.of(
                "sign:secret_key,message", Operations::sign,
                "verify:public_key,message,signature", f -> verify("Ed25519", publicKey("Ed25519", ED25519, f.bytes(0)), f));
            case "ecdsa-p256" -> Map.of("verify:public_key,message,signature,format", f -> verify(
                f.word(3).equals("der") ? "SHA256withECDSA" : "SHA256withECDSAinP1363Format",
                publicKey("EC", P256, f.bytes(0)), f));
            case "x25519" -> Map.of(
                "derive-public-key:secret_key", f -> agree(f, KeyFactory.getInstance("X25519").generatePublic(
                    new XECPublicKeySpec(NamedParameterSpec.X25519, BigInteger.valueOf(9)))),
                "agree:secret_key,public_key", f -> agree(f, publicKey("X25519", X25519, f.bytes(1))));
            case "aes-gcm" -> Map.of(
                "encrypt:key,nonce,aad,plaintext,tag_length", f -> gcm(Cipher.ENCRYPT_MODE, f).doFinal(f.bytes(3)),
                "decrypt:key,nonce,aad,ciphertext,tag_length,tag", Operations::decrypt);
            default -> primitive.startsWith("hmac-")
                ? Map.of(
                    "mac:key,message", f -> mac(bits, f),
                    "verify:key,message,tag", f -> verdict(MessageDigest.isEqual(mac(bits, f), f.bytes(2))))
                : Map.of("digest:message", f -> MessageDigest.getInstance("SHA-" + bits).digest(f.bytes(0)));
        };
    }

    private static byte[] encode(Worker.Fields f) {
        Base64.Encoder encoder = f.word(1).equals("url") ? Base64.getUrlEncoder() : Base64.getEncoder();
        return (f.word(2).equals("no") ? encoder.withoutPadding() : encoder).encode(f.bytes(0));
    }

    private static byte[] decode(Worker.Fields f) {
        return (f.word(1).equals("url") ? Base64.getUrlDecoder() : Base64.getDecoder()).decode(f.bytes(0));
    }

    private static byte[] sign(Worker.Fields f) throws GeneralSecurityException {
        Signature signer = Signature.getInstance("Ed25519");
        EdECPrivateKeySpec seed = new EdECPrivateKeySpec(NamedParameterSpec.ED25519, f.bytes(0));
        signer.initSign(KeyFactory.getInstance("Ed25519").generatePrivate(seed));
        signer.update(f.bytes(1));
        return signer.sign();
    }

    private static byte[] verify(String scheme, PublicKey key, Worker.Fields f) throws GeneralSecurityException {
        Signature verifier = Signature.getInstance(scheme);
        verifier.initVerify(key);
        verifier.update(f.bytes(1));
        return verdict(verifier.verify(f.bytes(2)));
    }

    private static byte[] agree(Worker.Fields f, PublicKey peer) throws GeneralSecurityException {
        XECPrivateKeySpec scalar = new XECPrivateKeySpec(NamedParameterSpec.X25519, f.bytes(0));
        PrivateKey secret = KeyFactory.getInstance("X25519").generatePrivate(scalar);
        KeyAgreement agreement = KeyAgreement.getInstance("X25519");
        agreement.init(secret);
        agreement.doPhase(peer, true);
        return agreement.generateSecret();
    }

    private static Cipher gcm(int direction, Worker.Fields f) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        GCMParameterSpec nonce = new GCMParameterSpec(8 * Integer.parseInt(f.word(4)), f.bytes(1));
        cipher.init(direction, new SecretKeySpec(f.bytes(0), "AES"), nonce);
        cipher.updateAAD(f.bytes(2));
        return cipher;
    }

    private static byte[] decrypt(Worker.Fields f) throws GeneralSecurityException {
        return gcm(Cipher.DECRYPT_MODE, f).doFinal(HexFormat.of().parseHex((f.word(3) + f.word(5)).replace("-", "")));
    }

    /** A SecretKeySpec can't be empty, so Mac can't be given such a key. */
    private static byte[] mac(String bits, Worker.Fields f) throws GeneralSecurityException {
        if (f.bytes(0).length == 0) {
            throw new UnsupportedOperationException();
        }
        Mac mac = Mac.getInstance("HmacSHA" + bits);
        mac.init(new SecretKeySpec(f.bytes(0), mac.getAlgorithm()));
        return mac.doFinal(f.bytes(1));
    }

    /** The key in a SubjectPublicKeyInfo of under 128 bytes. */
    private static PublicKey publicKey(String kind, String algorithm, byte[] key) throws GeneralSecurityException {
        int length = algorithm.length() / 2 + 3 + key.length;
        if (length > 127) {
            throw new UnsupportedOperationException();
        }
        String head = String.format(Locale.ROOT, "30%02x%s03%02x00", length, algorithm, key.length + 1);
        byte[] encoded = HexFormat.of().parseHex(head + HexFormat.of().formatHex(key));
        return KeyFactory.getInstance(kind).generatePublic(new X509EncodedKeySpec(encoded));
    }

    private static byte[] verdict(boolean isValid) throws GeneralSecurityException {
        if (!isValid) {
            throw new GeneralSecurityException("false");
        }
        return new byte[0];
    }
}
