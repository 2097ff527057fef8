import com.googlecode.javaewah.EWAHCompressedBitmap;
import java.io.*;
import java.nio.file.*;

/** The Java half of java.rs: compares each listed bitmap with JavaEWAH's own, and appends to it. */
public class Check {
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        for (String line : Files.readAllLines(folder.resolve("manifest.tsv"))) {
            String[] fields = line.split("\t", -1);
            int size = Integer.parseInt(fields[1]);
            EWAHCompressedBitmap own = build(fields[2], size), read = new EWAHCompressedBitmap();
            byte[] bytes = Files.readAllBytes(folder.resolve(fields[0]));
            read.deserialize(new DataInputStream(new ByteArrayInputStream(bytes)));
            compare(read, own, "as read: " + line);

            read.not();
            own.not();
            compare(read, own, "negated: " + line);
            read.deserialize(new DataInputStream(new ByteArrayInputStream(bytes)));
            own = build(fields[2], size);

            for (int position : new int[] {size, size + 2, size + 300}) {
                read.set(position);
                own.set(position);
            }
            compare(read, own, "appended to: " + line);
            try (var out = new DataOutputStream(Files.newOutputStream(folder.resolve(fields[0] + ".appended")))) {
                read.serialize(out);
            }
        }
    }

    static EWAHCompressedBitmap build(String ranges, int size) {
        EWAHCompressedBitmap bitmap = new EWAHCompressedBitmap();
        for (String range : ranges.isEmpty() ? new String[0] : ranges.split(",")) {
            String[] ends = range.split("-");
            bitmap.set(Integer.parseInt(ends[0]));
            bitmap.setSizeInBits(Integer.parseInt(ends[ends.length - 1]) + 1, true);
        }
        bitmap.setSizeInBits(size, false);
        return bitmap;
    }

    static void compare(EWAHCompressedBitmap read, EWAHCompressedBitmap own, String what) {
        boolean same = read.equals(own) && own.equals(read)
            && read.hashCode() == own.hashCode()
            && read.sizeInBits() == own.sizeInBits()
            && read.cardinality() == own.cardinality()
            && read.getFirstSetBit() == own.getFirstSetBit()
            && read.xorCardinality(own) == 0;
        if (!same) {
            throw new AssertionError("differs from JavaEWAH's own, " + what);
        }
    }
}
