import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/** Java's standard library behind dissent's worker protocol. */
public final class Worker {
    private Worker() {}

    /** One operation. It refuses by a checked exception, or by an illegal argument. */
    interface Call {
        byte[] with(Fields fields) throws GeneralSecurityException;
    }

    /** The words of a request, whose fields follow its number and its operation. */
    record Fields(String[] words) {
        String word(int at) {
            return words[at + 2];
        }

        byte[] bytes(int at) {
            return word(at).equals("-") ? new byte[0] : HexFormat.of().parseHex(word(at));
        }
    }

    /** Answers until the input ends. */
    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.ISO_8859_1), 1 << 16);
        Writer out = new BufferedWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8), 1 << 16);
        String[] hello = in.readLine().split(" ");
        Map<String, Call> offered = Operations.offered(hello[2], hello[3]);
        Map<String, Call> calls = new HashMap<>();
        offered.forEach((signature, call) -> calls.put(signature.split(":")[0], call));
        out.write("hello 1 " + System.getProperty("java.version") + " " + String.join(" ", offered.keySet()) + "\n");
        out.flush();
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            if (line.isEmpty()) {
                out.write('\n');
                out.flush();
            } else {
                String[] words = line.split(" ");
                out.append(words[0]).append(' ').append(answer(calls.get(words[1]), new Fields(words))).append('\n');
            }
        }
    }

    private static String answer(Call call, Fields fields) {
        try {
            return "ok " + HexFormat.of().formatHex(call.with(fields));
        } catch (UnsupportedOperationException error) {
            return "unsupported";
        } catch (GeneralSecurityException | IllegalArgumentException error) {
            return "rejected " + error.toString().replace('\n', ' ');
        } catch (RuntimeException error) {
            return "panic " + error.toString().replace('\n', ' ');
        }
    }
}
